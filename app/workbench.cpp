#include "app/workbench.h"

#include "app/main_window.h"
#include "app/terminal.h"
#include "core/io/error.h"
#include "widgets/common/qt_text.h"

#include <QApplication>
#include <QTimer>

#include <clocale>
#include <string>

namespace kestrel {

int runWorkbench(const WorkbenchOptions& options, Plugins plugins) {
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        throw InputError("The window needs a display, and DISPLAY is not set. Run it under xvfb-run, or use a "
                         "subcommand; see --help");
    }
    int argc = 1;
    std::string name = "kestrel";
    char* argv = name.data();
    const QApplication application(argc, &argv);
    // Qt adopts the user's locale, in which libraries would read and write decimal commas.
    std::setlocale(LC_NUMERIC, "C");
    QApplication::setOrganizationName("kestrel");
    QApplication::setApplicationVersion(KESTREL_VERSION);

    MainWindow window(plugins);
    if (!options.open.empty()) {
        window.open(options.open, options.train ? MainWindow::Start::Training : MainWindow::Start::Viewing);
    }
    window.show();

    // Ctrl+C closes the window, which saves a checkpoint.
    const Terminal terminal;
    QTimer watch;
    QObject::connect(&watch, &QTimer::timeout, [] {
        if (Terminal::interrupted()) {
            QApplication::exit(1);
        }
    });
    watch.start(250);

    bool unsaved = false;
    if (!options.screenshot.empty()) {
        QTimer::singleShot(qRound(1000 * options.afterSeconds), Qt::PreciseTimer, &window, [&] {
            unsaved = !window.grab().save(qs(options.screenshot));
            QApplication::exit(0);
        });
    }
    const int status = QApplication::exec();
    if (unsaved) {
        throw InputError(options.screenshot, "cannot be written; name a .png or .jpg file in a folder that exists");
    }
    return status;
}

} // namespace kestrel
