#pragma once

#include "core/engine/study.h"
#include "core/vision/labels/dataset.h"
#include "core/vision/learning/recognizer.h"

namespace kestrel::vision {

const StudyInfo& study();

/// From the settings `data`, `annotations`, `video_step` and `drawn`.
DatasetSpec datasetOf(const Settings& settings);

Recognizer recognizerOf(const Model& model);

} // namespace kestrel::vision
