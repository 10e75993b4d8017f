#pragma once

#include "core/flight/log/naming.h"

namespace kestrel::flight {

/// The topics in which PX4 logs the state and the controls, the newer ones first.
std::vector<Candidate> px4Candidates(const LogTable& table);

/// Blanks the positions and velocities that the estimator marks as invalid.
void blankInvalidEstimates(LogTable& table);

/// Whether a topic says if the aircraft has landed.
bool isLandingTopic(const Topic& topic);

/// The rows of that topic, true where the aircraft touches the ground.
std::vector<bool> landedRows(const Topic& topic);

/// The first rows after the estimator's resets.
std::vector<std::size_t> resetRows(const Topic& topic);

} // namespace kestrel::flight
