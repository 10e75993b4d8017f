#pragma once

#include "core/vision/labels/dataset.h"
#include "widgets/common/job.h"

#include <QDialog>
#include <QTimer>

#include <atomic>

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace kestrel::vision {

/// Asks for a format and a folder, writes the labelled pictures there, and says what came of it. Closing it cancels.
class ExportDialog : public QDialog {
public:
    /// It suggests a folder within `base`.
    ExportDialog(Dataset dataset, const std::filesystem::path& base, QWidget* parent);

private:
    void start();
    void finish(const QString& outcome);

    Dataset dataset_;
    QComboBox* format_;
    QLineEdit* folder_;
    QLabel* outcome_;
    QPushButton* export_ = nullptr;
    /// The percentage that the job has written, which `ticker_` shows.
    std::shared_ptr<std::atomic<std::int64_t>> written_ = std::make_shared<std::atomic<std::int64_t>>();
    QTimer ticker_;
    Job job_{this};
};

} // namespace kestrel::vision
