#pragma once

#include "widgets/common/curve.h"

#include <QWidget>

#include <set>

namespace kestrel {

/// The legend that several plots share. It wraps to its width.
class Legend : public QWidget {
    Q_OBJECT

public:
    explicit Legend(QWidget* parent = nullptr);

    void setKeys(std::vector<CurveKey> keys);
    [[nodiscard]] const std::vector<CurveKey>& keys() const { return keys_; }
    [[nodiscard]] int heightForWidth(int width) const override;
    [[nodiscard]] QRect placeOf(std::size_t key) const { return places(width()).at(key); }

    /// Lets a click on a key switch it off and on. That holds for its place in the list, whatever the keys become.
    void setSwitchable();
    [[nodiscard]] bool isOn(std::size_t key) const { return !off_.contains(key); }

signals:
    void switched();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] std::vector<QRect> places(int width) const;

    std::vector<CurveKey> keys_;
    bool switchable_ = false;
    std::set<std::size_t> off_;
};

} // namespace kestrel
