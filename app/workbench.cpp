#include "app/workbench.h"

#include "app/main_window.h"
#include "app/project_window.h"
#include "app/terminal.h"
#include "core/io/error.h"
#include "widgets/common/qt_text.h"

#include <QApplication>
#include <QTimer>

#include <clocale>
#include <print>
#include <string>

namespace kestrel {

int runWorkbench(const WorkbenchOptions& options, Plugins plugins) {
    // Qt aborts when it finds no display.
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString&) {
        if (type == QtFatalMsg) {
            std::println(stderr, "kestrel: The window needs a display, and DISPLAY names none that answers. Run it "
                                 "under xvfb-run, or use a subcommand; see --help");
            std::_Exit(2);
        }
    });
    int argc = 1;
    std::string name = "kestrel";
    char* argv = name.data();
    const QApplication application(argc, &argv);
    qInstallMessageHandler(nullptr);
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
    if (const auto error = window.project() != nullptr ? window.project()->session().status().error : nullptr;
        error && !options.screenshot.empty()) {
        std::rethrow_exception(error);
    }
    return status;
}

} // namespace kestrel
