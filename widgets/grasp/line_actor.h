#pragma once

#include "widgets/grasp/sketch.h"

class vtkActor;

namespace kestrel::grasp {

/// Makes `actor` draw the lines, unlit.
void setLines(vtkActor& actor, const std::vector<Polyline>& lines, const QColor& color, float width);

} // namespace kestrel::grasp
