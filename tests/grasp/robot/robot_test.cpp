#include "core/engine/random.h"
#include "core/grasp/capture/pose_file.h"
#include "core/grasp/predict_command.h"
#include "core/grasp/robot/point_pairs.h"
#include "core/io/file.h"
#include "tests/grasp/robot/bench.h"

#include <nlohmann/json.hpp>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::grasp::bench;
using namespace kestrel::test;
using std::numbers::pi;

namespace {

/// Eight pairs over a table, the first six of them flat on it.
std::vector<PointPair> pairsFor(const Isometry3d& cameraToBase, Random random, double noise = 0.0005) {
    std::vector<PointPair> pairs;
    for (int i = 0; i < 8; ++i) {
        const Vector3d place(0.2 * std::cos(2.4 * i), 0.15 * std::sin(2.4 * i), i < 6 ? 0 : 0.02 * i);
        const Vector3d error = Vector3d::NullaryExpr([&] { return noise * random.normal(); });
        pairs.push_back({cameraToBase.inverse() * place + error, place});
    }
    return pairs;
}

} // namespace

class RobotTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    std::optional<Model> model_;

    /// Runs `predict --urscript` on files of the scene, with a pose that may be wrong by `error`.
    Report predictFor(const Bench& bench, const Viewpoint& view, const Isometry3d& error = Isometry3d::Identity()) {
        const CaptureFiles files = saveCapture(bench.scene, view, scratch_ / "capture");
        writePose(scratch_ / "pose.txt", error * bench.tableToBase * view.cameraToWorkspace, "");
        Model model = *model_;
        model.settings = bench.settings;
        model.settings.assign("predict.min_q=0");
        return predictFromArguments(model,
                                    {{{"color", files.color},
                                      {"depth", files.depth},
                                      {"camera", files.camera},
                                      {"pose", scratch_ / "pose.txt"},
                                      {"urscript", scratch_ / "pick.script"}}},
                                    {});
    }

private slots:
    void initTestCase() { model_ = trainedModel(30); }

    void calibrationRecoversThePose() {
        for (int trial = 0; trial < 40; ++trial) {
            const Isometry3d truth = lookAtWorkspace(0.8, 0.02 * trial, trial);
            const Calibration result = calibrate(pairsFor(truth, {1, "pairs", std::uint64_t(trial)}));
            QVERIFY2(result.cameraToBase, result.problem.c_str());
            writePose(scratch_ / "pose.txt", *result.cameraToBase, "a remark\n1 2 3");
            const Isometry3d error = readPose(scratch_ / "pose.txt") * truth.inverse();
            QCOMPARE_LT(error.translation().norm(), 0.001);
            QCOMPARE_LT(AngleAxisd(error.linear()).angle(), 0.01);
        }
    }

    void calibrationNamesTheBadPair() {
        for (std::size_t bad = 0; bad < 8; ++bad) {
            auto pairs = pairsFor(lookAtWorkspace(0.8, 0.5, 1), {2, "pairs"}, 0);
            pairs[bad].robot[bad % 3] += bad < 4 ? 0.0055 : -0.3;
            const Calibration result = calibrate(pairs);
            QVERIFY(!result.cameraToBase);
            QCOMPARE(result.suspect, bad);
            QCOMPARE_LT(std::abs(result.heldOut[bad] - (bad < 4 ? 0.0055 : 0.3)), 1e-9);
            VERIFY_CONTAINS(qs(result.problem), QString("Pair %1 ").arg(bad + 1));
        }
    }

    void calibrationRecognisesMistakes() {
        const auto problem = [](std::size_t count, const auto& spoil) {
            auto pairs = pairsFor(lookAtWorkspace(0.8, 0.5, 1), {3, "pairs"});
            pairs.resize(count);
            std::ranges::for_each(pairs, spoil);
            const Calibration result = calibrate(pairs);
            return result.cameraToBase ? "(accepted)" : qs(result.problem);
        };
        VERIFY_CONTAINS(problem(3, [](PointPair&) {}), "needs 4");
        VERIFY_CONTAINS(problem(8, [](PointPair& p) { p.robot /= 1000; }), "like metres");
        VERIFY_CONTAINS(problem(8, [](PointPair& p) { p.robot /= 25.4; }), "like inches");
        VERIFY_CONTAINS(problem(8, [](PointPair& p) { p.camera *= 1.25; }), "0.8 times");
        VERIFY_CONTAINS(problem(8, [](PointPair& p) { p.robot.y() *= -1; }), "mirror");
        VERIFY_CONTAINS(problem(6, [](PointPair& p) { std::swap(p.robot.x(), p.robot.y()); }), "mirror");
        VERIFY_CONTAINS(problem(6, [](PointPair& p) { std::swap(p.robot.x(), p.robot.z()); }), "swapped");
        VERIFY_CONTAINS(problem(6, [](PointPair& p) { p.camera = (p.robot.y() /= 10, p.robot); }), "collinear");
        const auto allButOneInLine = [](PointPair& p) {
            p.robot = p.robot.z() > 0 ? Vector3d(0, 0.2, 0) : Vector3d(p.robot.x(), 0, 0);
            p.camera = p.robot;
        };
        VERIFY_CONTAINS(problem(7, allButOneInLine), "Without pair 7");
    }

    void coordinatesAreReadAsPeopleTypeThem() {
        for (const char* text :
             {"412.5 -120.25 20", "412,5\t-120,25\t20\r\n", "x;y;z\n\n412,5;-120,25;20,0\n", "412.5,-120.25,20",
              "X 412.5 mm Y \u2212120.25 mm Z 20 mm", "412,5 -120,25 20 3,14 0 0"}) {
            const auto rows = parseCoordinates(text);
            QVERIFY2(rows.size() == 1 && rows[0] == Vector3d(412.5, -120.25, 20), text);
        }
        for (const char* text : {"412,5,-120,25,20,0", "1 2", "1 2 3 4", "1 2 nan", "1 2 3e99", "A 1 2 3", "(1.5) 2 3",
                                 "z,y,x", "1.200,5;3,5;7,25", "#REF!,2,3"}) {
            VERIFY_CONTAINS(refusal([&] { parseCoordinates(std::string("1 2 3\n") + text); }), "Line 2");
        }
        QCOMPARE(parseCoordinate(" -12,5 mm"), -12.5);
        QVERIFY(!parseCoordinate("1.234,5") && !parseCoordinate("inf"));
    }

    void theWrittenFileLiftsTheBlock() {
        for (int trial = 0; trial < 6; ++trial) {
            Random random(4, "cell", trial);
            const double bearing = 1.1 * trial;
            const double range = random.uniform(0.42, 0.6);
            Bench bench(placed(range * std::cos(bearing), range * std::sin(bearing), random.uniform(-0.15, 0),
                               random.uniform(-pi, pi)));
            bench.scene = sceneOf({blockAt(0.02, -0.03, {0.08, 0.03, 0.035}, red, random.uniform(0, pi)),
                                   blockAt(-0.1, 0.08, {0.07, 0.03, 0.05}, blue)});
            bench.settings.assign(trial < 3 ? "robot.closing_axis=x" : "robot.closing_axis=y");
            if (trial % 2 == 1) {
                bench.settings.assign(std::format("robot.start=[{}, -90, 90, -90, -90, 20]", bearing * 180 / pi - 185));
            }
            const Report report = predictFor(bench, viewpoint(random.uniform(0, 0.7), random.uniform(-pi, pi)));

            const Program program = readUrScript(readText(report["program"]["file"].get<std::string>(), mebibyte));
            const Rehearsal played = bench.plan(program).rehearsal;
            QCOMPARE(played.problem, "");
            const Report& used = report["grasps"][report["program"]["grasp"].get<int>()];
            const Isometry3d grip = std::get<LineMove>(program.moves[3]).pose;
            QCOMPARE_LT((grip.translation() - Vector3d(used["position"].get<std::vector<double>>().data())).norm(),
                        1e-5);
            const Vector3d closing(used["closing_axis"].get<std::vector<double>>().data());
            const Isometry3d flange = grip * program.toolToFlange.inverse();
            QCOMPARE_GT(std::abs(flange.linear().col(trial < 3 ? 0 : 1).dot(closing)), 0.9999);
            QCOMPARE_GT(riseUnderPhysics(program, played.postures, bench.scene, bench.tableToBase), 0.14);
        }
    }

    void anIndependentArmAgrees() {
        REQUIRE_REAL_DATA();
        const Foreign arm("ur5e/ur5e.xml");
        for (int trial = 0; trial < 4; ++trial) {
            const Bench bench(placed(0.55 * std::cos(1.7 * trial), 0.55 * std::sin(1.7 * trial), -0.03 * trial, trial));
            const PickPlan plan = bench.plan();
            const Joints joints = std::ranges::find(plan.rehearsal.postures, Stage::Grip, &Posture::stage)->joints;
            std::ranges::copy(joints, arm.data->qpos);
            mj_kinematics(arm.model.get(), arm.data.get());
            // Its base body is ROS's base_link, and its flange lies along the last link's y.
            const Isometry3d toBase = AngleAxisd(pi, Vector3d::UnitZ()) * arm.body("base").inverse();
            const Isometry3d tool = toBase * arm.body("wrist_3_link") * Translation3d(0, 0.1 + 0.174, 0) *
                                    AngleAxisd(-pi / 2, Vector3d::UnitX());
            QCOMPARE_LT((tool.translation() - bench.tableToBase * Vector3d(0, 0, 0.015)).norm(), 0.002);
            const Isometry3d written = std::get<LineMove>(readUrScript(plan.script).moves[3]).pose;
            QCOMPARE_LT(AngleAxisd(written.linear().transpose() * tool.linear()).angle(), 0.001);
            QCOMPARE_LT(tool.linear()(2, 2), -0.9999);

            const auto hulls = hullsOf(ur5eArm({}, bench.cell().toolToFlange).chain(), joints, 0.085, bench.cell());
            for (int geom = 1; geom < arm.model->ngeom; ++geom) {
                const double* size = arm.model->geom_size + 3 * geom;
                for (int turn = 0; turn < 12; ++turn) {
                    const Vector3d rim(size[0] * std::cos(turn), size[0] * std::sin(turn), (turn % 3 - 1) * size[1]);
                    QCOMPARE_LT(distanceTo(hulls, toBase * arm.geom(geom) * rim), 0.002);
                }
            }
        }
    }

    void theHullsEncloseARealGripper() {
        REQUIRE_REAL_DATA();
        const Foreign gripper("robotiq-2f85/2f85.xml");
        const RobotCell cell = Bench().cell();
        const Chain chain = ur5eArm({}, cell.toolToFlange).chain();
        const Joints joints = Joints::Zero(6);
        const Isometry3d flange = chain.forward(joints) * cell.toolToFlange.inverse();
        const mjModel& model = *gripper.model;
        for (const int position : {0, 100, 200}) {
            gripper.data->ctrl[0] = position;
            for (int step = 0; step < 500; ++step) {
                mj_step(&model, gripper.data.get());
            }
            const double opening =
                (gripper.body("left_pad").translation() - gripper.body("right_pad").translation()).norm() - 0.0132;
            const auto hulls = hullsOf(chain, joints, opening, cell);
            double worst = 0;
            for (int geom = 0; geom < model.ngeom; ++geom) {
                const int mesh = model.geom_dataid[geom];
                for (int i = 0; mesh >= 0 && i < model.mesh_vertnum[mesh]; i += 3) {
                    const Eigen::Vector3f vertex(model.mesh_vert + 3 * (model.mesh_vertadr[mesh] + i));
                    worst = std::max(worst, distanceTo(hulls, flange * (gripper.geom(geom) * vertex.cast<double>())));
                }
            }
            QVERIFY2(worst < 0.001, std::format("{} m outside at position {}", worst, position).c_str());
        }
    }

    void theProgramChecksBeforeItMoves() {
        const QString script = qs(Bench().plan().script);
        const QStringList lines = script.trimmed().split('\n');
        QVERIFY(lines.first().startsWith("def ") && lines.last() == "end");
        QCOMPARE(lines.filter(QRegularExpression("^  [ -~]+$")).size(), lines.size() - 2);
        QCOMPARE(lines.filter(QRegularExpression("^ *(def|if|while) .*:$")).size(),
                 lines.filter(QRegularExpression("^ *end$")).size());
        QCOMPARE(lines.filter(QRegularExpression(R"(^  \w+\()")).first().left(16), "  require_start(");
        // Half a turn about x, as a rotation vector, points the tool down.
        const Isometry3d down = Translation3d(0.1, -0.2, 0.3) * AngleAxisd(pi, Vector3d::UnitX());
        VERIFY_CONTAINS(
            qs(writeUrScript({Joints::Zero(6), {Joints::Zero(6), 1, 1}, down, down, 0.0425}, Bench().cell())),
            "gripper_to(115)\n");
        VERIFY_CONTAINS(
            qs(writeUrScript({Joints::Zero(6), {Joints::Zero(6), 1, 1}, down, down, 0.085}, Bench().cell())),
            "movel(p[0.100000, -0.200000, 0.300000, 3.141593, 0.000000, 0.000000], a=0.2500, v=0.0500)");
    }

    void damagedTextIsRefusedOrRead() {
        const std::string script = Bench().plan().script;
        VERIFY_CONTAINS(refusal([&] { readUrScript(script + "speedl([1,0,0,0,0,0], 1)"); }), "cannot be rehearsed");
        Random random(5, "damage");
        int refused = 0;
        for (int trial = 0; trial < 1000; ++trial) {
            std::string damaged = script;
            std::string rows = "412,5 -120,25 20\nX 1.5 Y 2 Z 3\n";
            damaged[damaged.size() - 1 - random.below(1500)] = rows[random.below(rows.size())] =
                static_cast<char>(random.bits());
            refused += static_cast<int>(refusal([&] { readUrScript(damaged); }) != "(accepted)" &&
                                        refusal([&] { parseCoordinates(rows); }) != "(accepted)");
        }
        QCOMPARE_GT(refused, 50);
    }

    void whatIsInTheWayRefusesAGrasp() {
        Bench bench;
        // The fingers pass this post, and the knuckles do not.
        bench.scene.blocks.push_back(blockAt(0, 0.081, {0.02, 0.01, 0.1}, blue));
        VERIFY_CONTAINS(bench.refusals(), "coming down, the gripper's body comes within 3 mm of something");
        bench.grasps.push_back({{0, 0, 0.015}, Vector3d::UnitX(), 0.085});
        const PickPlan second = bench.plan();
        QVERIFY(!second.script.empty() && second.refusals.size() == 1);

        bench = Bench();
        bench.scene.blocks.push_back(blockAt(0, 0.03, {0.03, 0.008, 0.04}, blue));
        VERIFY_CONTAINS(bench.refusals(), "gripping, a finger hits something");
        bench = Bench();
        bench.grasps[0].position.y() = 0.04;
        VERIFY_CONTAINS(bench.refusals(), "a finger comes within 3 mm of the target");
        bench.grasps[0].position << 0.1, 0, 0.015;
        VERIFY_CONTAINS(bench.refusals(), "close on nothing");
    }

    void theFingersNarrowToPassANeighbour() {
        Bench bench;
        QCOMPARE(bench.plan().width, 0.085);
        bench.grasps[0].width = 0.051;
        VERIFY_CONTAINS(qs(bench.plan().script), "gripper_to(92)\n");

        bench = Bench();
        bench.scene.blocks.push_back(blockAt(0, 0.075, {0.07, 0.03, 0.05}, blue));
        const PickPlan plan = bench.plan();
        QVERIFY(!plan.script.empty() && plan.refusals.empty());
        QVERIFY(plan.width >= 0.03 + 0.015 && plan.width < 0.07);
        QCOMPARE_GT(
            riseUnderPhysics(readUrScript(plan.script), plan.rehearsal.postures, bench.scene, bench.tableToBase), 0.14);
    }

    void aGraspRisesALittleToTheFloorOfTheBox() {
        Bench bench;
        bench.settings.assign("robot.box_z=[0.02, 0.7]");
        const double height = bench.plan().position.z();
        QVERIFY(height >= 0.02 && height < 0.021);
        bench.settings.assign("robot.box_z=[0.03, 0.7]");
        VERIFY_CONTAINS(bench.refusals(), "low end of robot.box_z");
    }

    void theWholeGripperStaysInTheBoxAndOffTheTable() {
        Bench bench;
        bench.grasps[0].position.z() = -0.01;
        QCOMPARE_LT(std::abs(bench.plan().position.z() - tableGap), 2e-4);
        bench.settings.assign("robot.box_y=[-0.16, 0.3]");
        VERIFY_CONTAINS(bench.refusals(), "body leaves the workspace at the low end of robot.box_y");
        bench = Bench();
        bench.settings.assign("robot.box_z=[0, 0.3]");
        VERIFY_CONTAINS(bench.refusals(), "flange to z = 0.339 m, past the high end of robot.box_z");

        // Both ends of this swing are inside the box, and its arc is not.
        bench = Bench(placed(-0.35, -0.35));
        bench.settings.assign("robot.start=[-60, -90, 90, -90, -90, 0]");
        bench.settings.assign("robot.box_y=[-0.6, 0.6]");
        QCOMPARE(bench.refusals(), "(accepted)");
        bench.settings.assign("robot.box_x=[-0.52, 0]");
        VERIFY_CONTAINS(bench.refusals(), "on the way there, the gripper's body leaves");
    }

    void theArmsOwnLimitsRefuseAProgram() {
        VERIFY_CONTAINS(Bench(placed(-1.1, 0)).refusals(), "out of reach");
        Bench bench;
        bench.settings.assign("robot.box_x=[-2, 2]");
        bench.settings.assign("robot.box_y=[-2, 2]");
        bench.settings.assign("robot.box_z=[-2, 2]");
        const Program sound = readUrScript(bench.plan().script);
        const auto problem = [&](const std::array<double, 6>& degrees, const auto& change) {
            Program program = sound;
            program.start = Eigen::Vector<double, 6>(degrees.data()) * radiansPerDegree;
            Isometry3d tool = ur5eArm({}, program.toolToFlange).chain().forward(program.start);
            program.moves = {change(program.start, tool)};
            return qs(bench.plan(program).rehearsal.problem);
        };
        const auto turn = [](int joint, double degrees, double speed) {
            return [=](Joints joints, const Isometry3d&) {
                joints[joint] += degrees * radiansPerDegree;
                return JointMove{joints, speed, 2};
            };
        };
        const auto outwards = [](const Joints&, const Isometry3d& tool) {
            return LineMove{Translation3d(0.5, 0, 0) * tool, 0.02, 0.25};
        };
        VERIFY_CONTAINS(problem({180, -90, 90, -90, -90, 350}, turn(5, 20, 0.5)), "passes its limit");
        VERIFY_CONTAINS(problem({180, -90, 90, -90, -90, 0}, turn(5, 90, 2)), "turns faster");
        VERIFY_CONTAINS(problem({180, -90, 90, -90, -90, 0}, turn(0, 20, 0.5)), "faster than robot.speed");
        VERIFY_CONTAINS(problem({180, -90, 90, -90, -90, 0}, turn(1, 60, 0.1)), "hits the table");
        VERIFY_CONTAINS(problem({180, -90, 90, 90, 90, 0}, turn(4, 90, 0.2)), "hits the forearm");
        VERIFY_CONTAINS(problem({180, -90, 90, -90, -90, 0}, outwards), "singularity");
    }

    void theShoulderMissesAHighTable() {
        QCOMPARE(Bench(placed(-0.55, 0, 0.04)).refusals(), "(accepted)");
        VERIFY_CONTAINS(Bench(placed(-0.35, 0, 0.15)).refusals(), "the shoulder");
    }

    void oneMessageListsWhatIsMissing() {
        const QString message = refusal([] { cellOf(Settings(study().settings), {}, false); });
        for (const char* name : {"--pose", "table_height", "tool_offset", "payload", "box_x", "box_y", "box_z"}) {
            VERIFY_CONTAINS(message, name);
        }
        for (const auto& [assignment, cause] : {std::pair{"robot.start=[0, -1.57, 1.57, -1.57, -1.57, 0]", "radians"},
                                                {"robot.start='0 -90 90 -90 -90 0) halt'", "not a number"},
                                                {"robot.tool_offset=174", "0.5 m"},
                                                {"robot.speed=1", "0.25 m/s"},
                                                {"robot.box_x=0.5", "no width"},
                                                {"robot.stroke=0.05", "gripper.opening"}}) {
            Bench bench;
            VERIFY_CONTAINS(refusal([&] { bench.settings.assign(assignment), (void)bench.cell(); }), cause);
        }
    }

    void aRefusalLeavesTheFileAlone() {
        writeAtomically(scratch_ / "pick.script", "older");
        const auto refusalOf = [&](const std::string& assignment, const Isometry3d& error) {
            Bench bench(placed(-0.5, -0.1, -0.008));
            bench.settings.assign(assignment);
            return refusal([&] { predictFor(bench, viewpoint(), error); });
        };
        const Isometry3d none = Isometry3d::Identity();
        const auto tilted = [](double angle) {
            return placed(-0.5, -0.1) * AngleAxisd(angle, Vector3d::UnitX()) * placed(0.5, 0.1);
        };
        VERIFY_CONTAINS(refusalOf("table_height=0.02", none), "shows the table at z = -0.008 m");
        VERIFY_CONTAINS(refusalOf("table_height=-8", none), "millimetres");
        VERIFY_CONTAINS(refusalOf("robot.lift=0.1", placed(0, 0, 0, pi)), "base_link");
        VERIFY_CONTAINS(refusalOf("robot.lift=0.1", tilted(0.06)), "tilts by 3.4");
        VERIFY_CONTAINS(refusalOf("robot.lift=0.1", tilted(0.5)), "pose");
        VERIFY_CONTAINS(refusalOf("target.color=green", none), "No reliable grasp");
        VERIFY_CONTAINS(refusalOf("robot.box_z=[0.05, 0.7]", none), "still the older file");
        QCOMPARE(readText(scratch_ / "pick.script", mebibyte), "older");
    }
};

QTEST_APPLESS_MAIN(RobotTest)
#include "robot_test.moc"
