#pragma once

#include "core/vision/labels/label_file.h"

namespace kestrel::vision {

/// A project's folder of annotations. Without a folder it holds nothing and refuses to save. Every method throws
/// InputError for a file that is damaged or too new, and such a file is never replaced.
class AnnotationStore {
public:
    explicit AnnotationStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

    [[nodiscard]] std::optional<LabelFile> load(const std::string& key) const;
    /// What `load` will return once it is saved. Throws InputError for labels that could not be read back.
    [[nodiscard]] LabelFile prepare(const std::string& key, const Labels& labels, cv::Size size) const;
    void save(const LabelFile& annotation) const;

    [[nodiscard]] std::vector<std::string> loadClasses() const;
    /// Appends those that the stored list lacks.
    void addClasses(const std::vector<std::string>& names) const;
    void removeClass(const std::string& name) const;

private:
    void saveClasses(const std::vector<std::string>& names) const;
    [[nodiscard]] std::filesystem::path fileOf(const std::string& key) const;
    void requireFolder() const;

    std::filesystem::path folder_;
};

/// Every class that the labels speak of.
std::vector<std::string> classesIn(const Labels& labels);

} // namespace kestrel::vision
