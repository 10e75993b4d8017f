#include "widgets/common/log_panel.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"

#include <QScrollBar>

#include <utility>

namespace kestrel {

LogPanel::LogPanel(Session& session, QWidget* parent) : QPlainTextEdit(parent), session_(session) {
    setReadOnly(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    setFrameShape(QFrame::NoFrame);
    setMaximumBlockCount(2000);
    setPlaceholderText("Press Train. What happens in the run is listed here.");
    // Lines wrap anew when the panel is shown or resized, which would otherwise push the end out of view for good.
    connect(verticalScrollBar(), &QScrollBar::rangeChanged, this, [this, end = 0](int /*first*/, int last) mutable {
        if (verticalScrollBar()->value() >= std::exchange(end, last)) {
            verticalScrollBar()->setValue(last);
        }
    });
    connect(&session, &Session::runReplaced, this, [this] { history_ = -1; });
    connect(&session, &Session::changed, this, &LogPanel::refresh);
}

void LogPanel::refresh() {
    if (std::exchange(history_, session_.status().history) != session_.status().history) {
        clear();
        entries_ = 0;
    }
    const std::size_t length = session_.runner().logLength();
    const std::size_t first = std::max(entries_, length - std::min<std::size_t>(length, maximumBlockCount()));
    QStringList lines;
    for (const LogEntry& entry : session_.runner().log(first, length - std::min(first, length))) {
        lines << QString("%1   %2").arg(entry.step).arg(qs(entry.text));
    }
    entries_ = length;
    if (!lines.empty()) {
        appendPlainText(lines.join('\n'));
    }
}

} // namespace kestrel
