#pragma once

#include "core/grasp/capture/capture_files.h"

#include <QDialog>

class QLineEdit;

namespace kestrel::grasp {

constexpr std::string_view captureFileFilter =
    "Captures (*.png *.jpg *.jpeg *.tif *.tiff *.exr *.pcd *.ply *.txt *.yaml *.yml *.json *.xml);;All files (*)";

/// Shows which file has which role in a capture, and lets the user change them.
class CaptureDialog : public QDialog {
    Q_OBJECT

public:
    /// `problem` is why these files could not be opened, if they could not.
    CaptureDialog(const CaptureFiles& files, const QString& problem, QWidget* parent);

    [[nodiscard]] CaptureFiles files() const;

private:
    std::vector<std::pair<std::filesystem::path CaptureFiles::*, QLineEdit*>> paths_;
    QLineEdit* scale_;
};

} // namespace kestrel::grasp
