#pragma once

#include "core/flight/log/interpretation.h"

namespace kestrel::flight {

/// What an import page shows of one file under some settings.
struct ImportPreview {
    /// As far as it got, even if it is wrong.
    Reading reading;
    Checks checks{};
    /// Why the file cannot be read that way; empty if it can.
    std::string problem{};
};

/// `table` is from `openLog`. Throws only Cancelled.
ImportPreview previewImport(const LogTable& table, const Settings& settings, const Context& context);

/// The samples per second of a ULog topic; 0 if it has too few.
double rateOf(const Topic& topic);

} // namespace kestrel::flight
