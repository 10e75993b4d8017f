#pragma once

#include <QWidget>

class QLabel;
class QTableWidget;

namespace kestrel::vision {

class DetectorWatch;
class Inspector;
struct Recognizer;

/// The rules of each class as sentences or, for a chosen candidate, those of its class with the ones that fired.
class RulesPanel : public QWidget {
public:
    RulesPanel(const DetectorWatch& watch, const Inspector& inspector);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void listClass(const Recognizer& recognizer, std::size_t index, int& row);

    const DetectorWatch& watch_;
    const Inspector& inspector_;
    QLabel* summary_;
    QTableWidget* table_;
    /// Whether the table is about a candidate.
    bool explaining_ = false;
};

} // namespace kestrel::vision
