#include "core/vision/learning/sightings.h"

#include "core/vision/learning/recognizer.h"
#include "core/vision/learning/records.h"

#include <bit>

namespace kestrel::vision {

using namespace detector;

namespace {

std::int64_t stampOf(const Picture& picture) {
    std::error_code unreadable;
    return picture.file.empty() ? 0
                                : std::filesystem::last_write_time(picture.file, unreadable).time_since_epoch().count();
}

/// Of records that hold only floats. NaN, or a value so vast that it leads to NaN, is damage.
template <class Record>
std::vector<Record> getSoundRecords(ArchiveReader& in) {
    std::vector<Record> records = getRecords<Record>(in);
    for (const Record& record : records) {
        const auto values = std::bit_cast<std::array<float, sizeof(Record) / sizeof(float)>>(record);
        in.require(std::ranges::all_of(values, [](float value) { return std::abs(value) < 1e15F; }));
    }
    return records;
}

} // namespace

std::vector<Sighting> sightAll(const detector::Model& model, const std::vector<BlindTrees>& blind,
                               const TrainingSet& set, const std::vector<Sighting>& earlier, bool reuse,
                               const Context& context) {
    std::map<std::uint64_t, const Sighting*> known;
    for (const Sighting& sighting : earlier) {
        known[sighting.identity] = &sighting;
    }
    return gather("describing candidates", set.size(), context, [&](std::size_t index) {
        const Source& source = set.spec().pictures[index];
        const Picture& picture = source.picture();
        Sighting sighting{identityOf(picture), stampOf(picture)};
        const auto found = known.find(sighting.identity);
        if (reuse && found != known.end() && found->second->stamp == sighting.stamp) {
            sighting = *found->second;

        } else {
            const TrainingSet::Sample sample = set.sample(index);
            sighting.original = sample.original;
            sighting.fold = found != known.end() ? found->second->fold : set.fold(index);
            sighting.candidates.resize(model.classes.size());
            for (const int copy : {0, 1}) {
                const TrainingSet::View view = set.view(index, copy, sample.example);
                sighting.pixels = static_cast<float>(view.image.total());
                // Another robot's camera points a little higher or lower.
                const auto pitch = static_cast<float>(copy * Random(set.spec().seed, picture.key).uniform(-0.06, 0.06));
                Pipeline pipeline;
                pipeline.look(frameOf(view.image), model.height, model.step);
                for (std::size_t c = 0; c < model.classes.size(); ++c) {
                    for (Verdict& verdict : pipeline.describeAll(model.classes[c], blind[c][sighting.fold])) {
                        verdict.descriptors[Descriptor::Y] += pitch;
                        verdict.descriptors[Descriptor::Bottom] += pitch;
                        sighting.candidates[c][copy].push_back(
                            {view.isMirrored ? mirrored(verdict.box, view.image.cols) : verdict.box,
                             verdict.descriptors});
                    }
                }
            }
        }
        const double factor = static_cast<double>(model.height) / sighting.original.height;
        sighting.truth =
            truthOf(scaled(source.dataset.labels(source.index, sighting.original), factor), set.spec().classes);
        return sighting;
    });
}

void save(const Sighting& sighting, ArchiveWriter& out) {
    out.put(sighting.identity);
    out.put(sighting.stamp);
    out.put(sighting.original.width);
    out.put(sighting.original.height);
    out.put(sighting.pixels);
    out.put(sighting.fold);

    for (std::size_t c = 0; c < sighting.truth.size(); ++c) {
        out.put<std::uint8_t>(sighting.truth[c] ? 1 : 0);
        if (const auto& references = sighting.truth[c]) {
            putRecords(references->objects, out);
            putRecords(references->ignored, out);
        }
        for (const std::vector<Sighted>& candidates : sighting.candidates[c]) {
            putRecords(candidates, out);
        }
    }
}

Sighting loadSighting(ArchiveReader& in, std::size_t classes) {
    Sighting sighting{in.get<std::uint64_t>(),
                      in.get<std::int64_t>(),
                      {in.get<int>(), in.get<int>()},
                      in.get<float>(),
                      in.get<int>()};
    in.require(sighting.fold == 0 || sighting.fold == 1);
    in.require(!sighting.original.empty() && std::isfinite(sighting.pixels));
    for (std::size_t c = 0; c < classes; ++c) {
        sighting.truth.push_back(in.get<std::uint8_t>() != 0
                                     ? std::optional(References{getSoundRecords<Box>(in), getSoundRecords<Box>(in)})
                                     : std::nullopt);
        sighting.candidates.push_back({getSoundRecords<Sighted>(in), getSoundRecords<Sighted>(in)});
    }
    return sighting;
}

} // namespace kestrel::vision
