#pragma once

#include "core/engine/settings.h"

#include <functional>

class QWidget;

namespace kestrel {

/// The widget for one setting.
struct SettingEditor {
    QWidget* widget = nullptr;
    std::function<void(const SettingValue&)> show;
};

/// `edited` gets the YAML of each finished edit.
SettingEditor makeSettingEditor(const SettingSpec& spec, const std::function<void(const std::string&)>& edited);

} // namespace kestrel
