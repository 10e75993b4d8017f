#pragma once

#include "core/vision/labels/color_corrections.h"
#include "core/vision/labels/dataset.h"
#include "widgets/common/job.h"

#include <QImage>
#include <QTimer>

#include <array>
#include <map>
#include <optional>

namespace kestrel::vision {

struct LoadedPicture {
    std::size_t index = 0;
    /// Both are empty if it cannot be decoded.
    cv::Mat3b image{};
    QImage shown{};
    Labels labels{};
    /// Why it cannot be edited; empty if it can.
    QString problem{};
};

/// A copy of a red, green and blue image in the format that Qt draws fastest.
QImage toQImage(const cv::Mat3b& image);

QString nameOf(LabelState state);

/// The project's pictures, labels and brushed colours as the GUI thread knows them. It reads in the background, and
/// writes at once.
class LabelStore : public QObject {
    Q_OBJECT

public:
    /// It writes only within `home`, the project's folder.
    explicit LabelStore(std::filesystem::path home);
    ~LabelStore() override;

    /// Does nothing if that is the one it has.
    void open(const DatasetSpec& spec);

    /// Lists these classes too, so that a new venue's pictures can be marked with the detector's. They are stored with
    /// the first edit.
    void offerClasses(const std::vector<std::string>& names);

    /// Null while the pictures are being listed, and if that failed.
    [[nodiscard]] const Dataset* dataset() const { return contents_.dataset ? &*contents_.dataset : nullptr; }
    /// Why listing failed.
    [[nodiscard]] const QString& problem() const { return problem_; }
    [[nodiscard]] std::size_t size() const { return contents_.summaries.size(); }
    [[nodiscard]] const std::vector<std::string>& classes() const { return contents_.classes; }
    [[nodiscard]] QColor colorOf(const std::string& className) const;
    [[nodiscard]] LabelState state(std::size_t picture, const std::string& className) const;
    /// Of the pictures in that state.
    [[nodiscard]] std::size_t count(const std::string& className, LabelState wanted) const;
    [[nodiscard]] bool faulty(std::size_t picture) const { return !contents_.summaries[picture].problem.empty(); }
    [[nodiscard]] const ColorCorrections& corrections() const { return contents_.corrections; }

    /// Decodes these pictures in this order, and forgets all others.
    void keep(std::vector<std::size_t> pictures);
    /// Null unless it is kept and has been decoded. Valid until the next call to `keep` or `open`.
    [[nodiscard]] const LoadedPicture* loaded(std::size_t picture) const;

    /// Why some edits are not on the disk yet; empty if all are.
    [[nodiscard]] const QString& unsaved() const { return unsaved_; }

    /// Each of these throws if it cannot be stored, and then changes nothing. But labels and colours that only the disk
    /// refuses are kept, and tried again until it takes them.
    void write(std::size_t picture, const Labels& labels, cv::Size size);
    void write(const ColorCorrections& corrections);
    void addClass(const std::string& name);
    void removeClass(const std::string& name);

signals:
    /// All of the above is different.
    void replaced();
    void decoded(std::size_t picture);
    void labelsWritten(std::size_t picture);
    void correctionsWritten();
    void classesChanged();
    void unsavedChanged();

private:
    struct Contents {
        std::optional<Dataset> dataset{};
        std::vector<std::string> classes{};
        std::vector<LabelSummary> summaries{};
        /// By class and then by LabelState, how many pictures; but not the unlabelled ones.
        std::map<std::string, std::array<std::ptrdiff_t, 3>> counts{};
        ColorCorrections corrections{};
        /// Why `corrections` could not be read, in which case their file is left alone.
        std::string correctionsProblem{};

        void tally(const LabelSummary& summary, int change);
    };
    static Contents read(const DatasetSpec& spec, const Context& context);
    void decodeNext();
    void storeClasses();
    void requireOwnFolder() const;
    /// Runs `save`, and tells whether the disk took it.
    bool stored(const std::function<void()>& save);
    void saveWaiting();

    std::filesystem::path home_;
    std::optional<DatasetSpec> spec_;
    Contents contents_;
    QString problem_;
    std::vector<std::size_t> kept_;
    std::map<std::size_t, LoadedPicture> loaded_;
    /// The picture on its way, and its labels if they were written after it set out.
    std::optional<std::size_t> decoding_;
    std::optional<Labels> overtaken_;
    /// What the disk has refused so far: by picture its labels and the size of its image, and whether the colours.
    std::map<std::size_t, std::pair<Labels, cv::Size>> waiting_;
    bool colorsWaiting_ = false;
    QString unsaved_;
    QTimer retry_;
    Job listing_{this};
    Job decoder_{this};
};

} // namespace kestrel::vision
