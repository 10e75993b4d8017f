#pragma once

#include <QString>

#include <functional>
#include <vector>

namespace kestrel::vision {

/// Undo and redo for commands that write files and so may fail, which QUndoStack does not allow. What a command throws
/// passes to the caller, and the history stays as it was.
class History {
public:
    struct Command {
        QString text;
        std::function<void()> redo;
        std::function<void()> undo;
        /// Commands in a row that share a key, other than an empty one, are undone as one.
        QString mergeKey{};
    };

    void perform(Command command) {
        command.redo();
        const bool merges = !command.mergeKey.isEmpty() && undone_.empty() && !done_.empty() &&
                            done_.back().mergeKey == command.mergeKey;
        if (merges) {
            done_.back().redo = std::move(command.redo);
        } else {
            done_.push_back(std::move(command));
        }
        undone_.clear();
    }
    void undo() { replay(done_, undone_, &Command::undo); }
    void redo() { replay(undone_, done_, &Command::redo); }

    /// Empty if there is nothing to undo or redo.
    [[nodiscard]] QString undoText() const { return done_.empty() ? "" : done_.back().text; }
    [[nodiscard]] QString redoText() const { return undone_.empty() ? "" : undone_.back().text; }

private:
    static void replay(std::vector<Command>& from, std::vector<Command>& to, std::function<void()> Command::* work) {
        if (!from.empty()) {
            (from.back().*work)();
            to.push_back(std::move(from.back()));
            from.pop_back();
        }
    }

    std::vector<Command> done_;
    std::vector<Command> undone_;
};

} // namespace kestrel::vision
