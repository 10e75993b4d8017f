#pragma once

#include "widgets/common/curve.h"

#include <QWidget>

namespace kestrel {

/// The legend that several plots share. It wraps to its width.
class Legend : public QWidget {
    Q_OBJECT

public:
    explicit Legend(QWidget* parent = nullptr);

    void setKeys(std::vector<CurveKey> keys);
    [[nodiscard]] const std::vector<CurveKey>& keys() const { return keys_; }
    [[nodiscard]] int heightForWidth(int width) const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] std::vector<QRect> places(int width) const;

    std::vector<CurveKey> keys_;
};

} // namespace kestrel
