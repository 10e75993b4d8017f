#include "widgets/vision/export_dialog.h"

#include "core/vision/labels/convert.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <nlohmann/json.hpp>

namespace kestrel::vision {

ExportDialog::ExportDialog(Dataset dataset, const std::filesystem::path& base, QWidget* parent)
    : QDialog(parent), dataset_(std::move(dataset)), format_(new QComboBox), folder_(new QLineEdit),
      outcome_(plainLabel("The labelled pictures and their labels go into a new or empty folder.")) {
    setWindowTitle("Export Labels");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(560, 240);
    const auto suggest = [this, base](const QString& format) {
        if (!folder_->isModified()) {
            folder_->setText(qs((base / "labels-").string()) + format);
        }
    };
    connect(format_, &QComboBox::currentTextChanged, this, suggest);
    for (const std::string& format : labelFormats()) {
        format_->addItem(qs(format));
    }
    outcome_->setObjectName("outcome");
    outcome_->setAlignment(Qt::AlignTop);
    outcome_->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Expanding);
    auto* browse = new QPushButton("Choose…");
    auto* place = new QHBoxLayout;
    place->addWidget(folder_);
    place->addWidget(browse);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    export_ = buttons->addButton("Export", QDialogButtonBox::AcceptRole);
    auto* form = new QFormLayout(this);
    form->addRow("Format", format_);
    form->addRow("Folder", place);
    form->addRow(outcome_);
    form->addRow(buttons);
    export_->setDefault(true);

    connect(browse, &QPushButton::clicked, this, [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(this, "Choose an Empty Folder");
            !folder.isEmpty()) {
            folder_->setText(folder);
            folder_->setModified(true);
        }
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::start);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(&ticker_, &QTimer::timeout, this,
            [this] { outcome_->setText(QString("Writing… %1%").arg(written_->load())); });
    connect(&job_, &Job::failed, this, &ExportDialog::finish);
}

void ExportDialog::start() {
    if (!QDir::isAbsolutePath(folder_->text())) {
        finish("Give the folder's whole path, or press Choose.");
        return;
    }
    export_->setEnabled(false);
    outcome_->setText("Writing…");
    *written_ = 0;
    ticker_.start(250);
    job_.start(
        [source = dataset_, format = format_->currentText().toStdString(), out = folder_->text().toStdString(),
         written = written_](const std::stop_token& stop) {
            const auto report = [&](const Progress& progress) { *written = 100 * progress.done / progress.total; };
            return convertLabels(source, format, out, {stop, report});
        },
        [this](const Report& report) {
            finish(QString("Exported %1 pictures with %2 regions.\n")
                       .arg(report.value("images", 0))
                       .arg(report.value("regions", 0)) +
                   qs(report.value("message", "")));
        });
}

void ExportDialog::finish(const QString& outcome) {
    ticker_.stop();
    export_->setEnabled(true);
    outcome_->setText(outcome);
}

} // namespace kestrel::vision
