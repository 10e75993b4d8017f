#pragma once

#include <QTreeWidget>

namespace kestrel::vision {

class Annotator;

/// The classes with their digits and colours, and how many pictures are marked, empty and still to do for each.
class ClassTable : public QTreeWidget {
public:
    explicit ClassTable(Annotator& annotator);

private:
    void relist();
    void recount();
    void markCurrent();

    Annotator& annotator_;
};

} // namespace kestrel::vision
