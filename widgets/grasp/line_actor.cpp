#include "widgets/grasp/line_actor.h"

#include <vtkActor.h>
#include <vtkCellArray.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>

namespace kestrel::grasp {

void setLines(vtkActor& actor, const std::vector<Polyline>& lines, const QColor& color, float width) {
    const vtkNew<vtkPoints> points;
    const vtkNew<vtkCellArray> cells;
    for (const Polyline& line : lines) {
        cells->InsertNextCell(static_cast<int>(line.size()));
        for (const Eigen::Vector3d& point : line) {
            cells->InsertCellPoint(points->InsertNextPoint(point.data()));
        }
    }
    const vtkNew<vtkPolyData> data;
    data->SetPoints(points);
    data->SetLines(cells);
    if (actor.GetMapper() == nullptr) {
        actor.SetMapper(vtkNew<vtkPolyDataMapper>());
    }
    actor.GetMapper()->SetInputDataObject(data);
    actor.GetProperty()->SetColor(color.redF(), color.greenF(), color.blueF());
    actor.GetProperty()->SetLineWidth(width);
    actor.GetProperty()->LightingOff();
}

} // namespace kestrel::grasp
