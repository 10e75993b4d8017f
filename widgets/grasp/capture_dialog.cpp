#include "widgets/grasp/capture_dialog.h"

#include "core/io/text.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

#include <QAction>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

namespace kestrel::grasp {

CaptureDialog::CaptureDialog(const CaptureFiles& files, const QString& problem, QWidget* parent)
    : QDialog(parent), scale_(new QLineEdit) {
    setWindowTitle("Capture Files");
    setMinimumWidth(720);
    auto* form = new QFormLayout(this);
    QLabel* message = plainLabel(problem.isEmpty() ? "Give colour, depth and camera, or else a cloud." : problem);
    message->setObjectName("problem");
    message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    message->setContentsMargins(0, 0, 0, 8);
    form->addRow(message);

    // Rows carry the names of the command line's options, since messages use those.
    const auto addRow = [&](const QString& label, const QString& option, QLineEdit* line, const QString& hint) {
        line->setObjectName(option);
        line->setPlaceholderText(hint);
        form->addRow(QString("%1 (--%2)").arg(label, option), line);
    };
    const auto addPath = [&](const QString& label, const QString& option, std::filesystem::path CaptureFiles::* role,
                             const QString& hint) {
        auto* line = new QLineEdit(qs((files.*role).string()));
        QAction* browse = line->addAction(themedIcon("open"), QLineEdit::TrailingPosition);
        browse->setToolTip("Choose a file");
        connect(browse, &QAction::triggered, this, [this, line, label] {
            const QString near = line->text().isEmpty() ? paths_.front().second->text() : line->text();
            if (const QString file = QFileDialog::getOpenFileName(this, label, near, qs(captureFileFilter));
                !file.isEmpty()) {
                line->setText(file);
            }
        });
        addRow(label, option, line, hint);
        paths_.emplace_back(role, line);
    };
    addPath("Colour", "color", &CaptureFiles::color, "PNG or JPEG");
    addPath("Depth", "depth", &CaptureFiles::depth, "16-bit PNG, float TIFF or EXR");
    addPath("Camera", "camera", &CaptureFiles::camera, "The colour camera's calibration");
    addPath("Cloud", "cloud", &CaptureFiles::cloud, "PCD or PLY, instead of the three above");
    addPath("Pose", "pose", &CaptureFiles::pose, "Optional: 4×4, camera to world");
    addRow("Depth unit, m", "depth-scale", scale_, "Optional: 0.001 for integers, 1 for floats");
    addPath("Depth camera", "depth-camera", &CaptureFiles::depthCamera, "Only if depth is not aligned to colour");
    addPath("Its pose", "depth-to-color", &CaptureFiles::depthToColor, "4×4, in the colour camera's frame");
    scale_->setText(files.depthScale ? QString::number(*files.depthScale, 'g', 12) : "");

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    form->addRow(buttons);
    if (problem.contains("--depth-scale")) {
        scale_->setFocus();
    }
}

CaptureFiles CaptureDialog::files() const {
    CaptureFiles files;
    for (const auto& [role, line] : paths_) {
        files.*role = line->text().toStdString();
    }
    if (const QString scale = scale_->text().trimmed().replace(',', '.'); !scale.isEmpty()) {
        files.depthScale = parseNumber<double>(scale.toStdString()).value_or(0);
    }
    return files;
}

} // namespace kestrel::grasp
