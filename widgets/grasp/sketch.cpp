#include "widgets/grasp/sketch.h"

namespace kestrel::grasp {

std::vector<Polyline> sketchGripper(const Grasp& grasp, const GripperSpec& gripper) {
    const Eigen::Vector3d half = grasp.closingAxis() * grasp.width / 2;
    const Eigen::Vector3d pad = Eigen::Vector3d::UnitZ().cross(grasp.closingAxis()) * gripper.padWidth / 2;
    const Eigen::Vector3d& tips = grasp.position;
    const Eigen::Vector3d palm = tips + Eigen::Vector3d::UnitZ() * gripper.fingerLength;
    return {{tips - half, palm - half, palm + half, tips + half},
            {tips - half - pad, tips - half + pad},
            {tips + half - pad, tips + half + pad},
            {palm, palm + Eigen::Vector3d(0, 0, 0.04)}};
}

std::vector<Polyline> sketchCamera(const Observation& observation) {
    const Camera& camera = observation.capture.camera;
    const Eigen::Isometry3d& pose = observation.cameraToWorkspace;
    const Eigen::Vector3d eye = pose.translation();
    const Eigen::Vector3d near = eye.normalized() * std::min(0.26, eye.norm());
    std::vector<Polyline> lines{{eye, near}};
    for (const Eigen::Vector3d& apex : {eye, near}) {
        Polyline picture;
        for (const cv::Point corner :
             {cv::Point(0, 0), cv::Point(1, 0), cv::Point(1, 1), cv::Point(0, 1), cv::Point(0, 0)}) {
            const Eigen::Vector3d ray((corner.x * camera.size.width - camera.cx) / camera.fx,
                                      (corner.y * camera.size.height - camera.cy) / camera.fy, 1);
            picture.emplace_back(apex + pose.linear() * ray * 0.05);
            lines.push_back({apex, picture.back()});
        }
        lines.push_back(picture);
    }
    return lines;
}

Polyline sketchWorkspace() {
    constexpr double half = workspaceSize / 2;
    return {{-half, -half, 0}, {half, -half, 0}, {half, half, 0}, {-half, half, 0}, {-half, -half, 0}};
}

} // namespace kestrel::grasp
