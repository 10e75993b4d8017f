#pragma once

#include "core/grasp/world/scene.h"

#include <QList>
#include <QString>

#include <string_view>

namespace kestrel::test {

/// 90 × 30 × 40 mm, with a gap of 50 × 30 × 25 mm under it. Its sides are concave polygons.
constexpr std::string_view archObj =
    "v 0 0 0\nv 20 0 0\nv 20 0 25\nv 70 0 25\nv 70 0 0\nv 90 0 0\nv 90 0 40\nv 0 0 40\n"
    "v 0 30 0\nv 20 30 0\nv 20 30 25\nv 70 30 25\nv 70 30 0\nv 90 30 0\nv 90 30 40\nv 0 30 40\n"
    "f 1 2 3 4 5 6 7 8\nf 16 15 14 13 12 11 10 9\nf 2 1 9 10\nf 3 2 10 11\nf 4 3 11 12\n"
    "f 5 4 12 13\nf 6 5 13 14\nf 7 6 14 15\nf 8 7 15 16\nf 1 8 16 9\n";

std::string objOf(const grasp::Mesh& mesh);
std::string asciiStlOf(const grasp::Mesh& mesh);
std::string binaryStlOf(const grasp::Mesh& mesh);

grasp::Mesh archMesh();

/// The object of a file with that name and those bytes, in millimetres.
grasp::Block loadMesh(const std::string& name, std::string_view bytes);

/// Of its convex parts together.
double partsVolume(const grasp::Block& block);

QByteArray pcdHeader(const char* data, const char* width = "2");

/// Names and bytes. Each holds the point (0.5, 2, -3) in the colour (16, 32, 48), then a missing one.
QList<std::pair<QString, QByteArray>> sampleClouds();

} // namespace kestrel::test
