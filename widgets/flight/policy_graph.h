#pragma once

#include "widgets/flight/control_figure.h"
#include "widgets/flight/policy_layout.h"

#include <optional>

class QPainterPath;

namespace kestrel::flight {

/// A network with its weights and their key. Hovering picks out a link, or those of an input or a node.
class PolicyGraph : public Figure {
    Q_OBJECT

public:
    void setPolicy(const Network& network, std::vector<float> weights);
    [[nodiscard]] const std::vector<float>& weights() const { return weights_; }
    /// Where a signal that is in use is drawn.
    [[nodiscard]] QPointF pixelOf(int index) const;
    [[nodiscard]] QString readOut(QPointF pixel) const override;

protected:
    void draw(QPainter& painter) const override;
    [[nodiscard]] std::string csv() const override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Picked {
        std::optional<int> signal{};
        std::vector<std::size_t> links{};
        bool operator==(const Picked&) const = default;
    };
    [[nodiscard]] Picked pick(QPointF pixel) const;
    [[nodiscard]] QPainterPath pathOf(std::size_t link) const;
    [[nodiscard]] double rowHeight() const;
    [[nodiscard]] double keyHeight() const;
    void drawSignal(QPainter& painter, int index) const;
    void drawNode(QPainter& painter, QPointF centre, Activation activation, bool output) const;
    void drawKey(QPainter& painter) const;

    Network network_;
    NetworkLayout layout_;
    std::vector<float> weights_;
    /// In pixels, for the names of the inputs and of the outputs.
    double left_ = 0;
    double right_ = 0;
    Picked picked_;
};

} // namespace kestrel::flight
