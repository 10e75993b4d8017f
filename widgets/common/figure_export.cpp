#include "widgets/common/figure_export.h"

#include "widgets/common/qt_text.h"

#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QTextDocument>
#include <QToolTip>

namespace kestrel {

std::string csvText(const QString& text) {
    return "\"" + QString(text).replace('"', "\"\"").toStdString() + "\"";
}

void addFigureExports(QMenu& menu, QWidget* figure, const std::function<void(const QString&)>& write) {
    for (const QString format : {"png", "pdf", "csv"}) {
        menu.addAction("Export as " + format.toUpper() + "…", figure, [figure, format, write] {
            QFileDialog dialog(figure, "Export Plot", {}, "*." + format);
            dialog.setAcceptMode(QFileDialog::AcceptSave);
            dialog.setDefaultSuffix(format);
            try {
                if (dialog.exec() == QDialog::Accepted) {
                    write(dialog.selectedFiles().front());
                }
            } catch (const std::exception& error) {
                QMessageBox::warning(figure, "Export Plot",
                                     Qt::convertFromPlainText(qs(error.what()), Qt::WhiteSpaceNormal));
            }
        });
    }
}

void showReadOut(const QString& text, QPointF globalPosition, QWidget* figure) {
    QToolTip::showText(globalPosition.toPoint(),
                       text.isEmpty() ? text : "<p style='white-space:pre'>" + text.toHtmlEscaped() + "</p>", figure);
}

} // namespace kestrel
