#include "app/command_line.h"
#include "widgets/flight/plugin.h"
#include "widgets/grasp/plugin.h"
#include "widgets/navigation/plugin.h"
#include "widgets/vision/plugin.h"

#include <array>

int main(int argc, char** argv) {
    const std::array plugins{
        kestrel::grasp::plugin(),
        kestrel::flight::plugin(),
        kestrel::vision::plugin(),
        kestrel::navigation::plugin(),
    };
    return kestrel::runCommandLine(argc, argv, plugins);
}
