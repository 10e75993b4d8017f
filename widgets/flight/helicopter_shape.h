#pragma once

#include <vtkSmartPointer.h>

class vtkPolyData;

namespace kestrel::flight {

/// A helicopter about one unit long, in its own forward-right-down frame, with a colour at each point.
struct HelicopterShape {
    HelicopterShape();

    /// How far the skids are below the origin.
    static constexpr double clearance = 0.15;

    vtkSmartPointer<vtkPolyData> body;
    /// The main rotor's, which turn about z.
    vtkSmartPointer<vtkPolyData> blades;
    /// What both rotors sweep.
    vtkSmartPointer<vtkPolyData> discs;
};

} // namespace kestrel::flight
