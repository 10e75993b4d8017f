#include "core/engine/random.h"
#include "core/grasp/arm/arm_design.h"
#include "core/grasp/arm/arm_driver.h"
#include "core/grasp/arm/arm_gripper.h"
#include "core/grasp/arm/arm_settings.h"
#include "core/grasp/arm/built_in_arms.h"
#include "core/grasp/world/mesh.h"
#include "core/grasp/world/physics.h"
#include "core/io/file.h"
#include "tests/support/support.h"

#include <mujoco/mujoco.h>
#include <sys/stat.h>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::test;
using Eigen::Isometry3d;
using Eigen::Vector3d;
namespace fs = std::filesystem;

namespace {

Scene blockAt(const Vector3d& center, double yaw = 0, const Vector3d& size = {0.03, 0.08, 0.03}) {
    return {{{size, {}, Eigen::Translation3d(center) * Eigen::AngleAxisd(yaw, Vector3d::UnitZ())}}};
}

/// `settings` are separated by semicolons; LAB is the test's own URDF, and DATA the folder of outside robots.
std::shared_ptr<const ArmGripper> armOf(QString settings, const GripperSpec& spec = {}) {
    static const std::vector<SettingSpec> specs = describeArmSettings();
    Settings values(specs);
    settings.replace("LAB", KESTREL_LAB_ARM "/urdf/lab_arm.urdf").replace("DATA", (dataFolder() / "robots").c_str());
    for (const QString& each : settings.split(';')) {
        values.assign("arm." + each.toStdString());
    }
    return std::dynamic_pointer_cast<const ArmGripper>(gripperOf(values, spec));
}

Joints anyJoints(const Chain& chain, Random& random) {
    Joints at(std::ssize(chain.joints));
    for (int i = 0; i < at.size(); ++i) {
        at[i] = random.uniform(chain.joints[i].lower, chain.joints[i].upper);
    }
    return at;
}

double apart(const Isometry3d& a, const Isometry3d& b) {
    return (a.matrix() - b.matrix()).cwiseAbs().maxCoeff();
}

void addArms() {
    QTest::addColumn<QString>("settings");
    for (const char* settings :
         {"model=ur5e", "model=panda", "file=LAB", "file=LAB;flange=tool;bearing=40", "file=DATA/ur5e/ur5e.xml",
          "file=DATA/panda/panda.xml", "file=DATA/ur5e/ur5e.xml;gripper_file=DATA/robotiq-2f85/2f85.xml",
          "file=DATA/panda/panda.xml;flange=hand;gripper_file=DATA/robotiq-2f85/2f85.xml"}) {
        if (!dataFolder().empty() || !QString(settings).contains("DATA")) {
            QTest::newRow(settings) << settings;
        }
    }
}

/// Two sliding fingers with a motor each, which point along y and count their travel in opposite senses.
QString twinGripper() {
    return R"(<mujoco><worldbody><body pos="1 0 0.5"><geom type="box" size="0.05 0.02 0.02" pos="0 0.02 0"/>
<body pos="0.04 0.07 0"><joint name="p" type="slide" axis="1 0 0" range="-0.05 0"/><geom type="box" size="0.005 0.03 0.01"/></body>
<body pos="-0.04 0.07 0"><joint name="q" type="slide" axis="1 0 0" range="0 0.05"/><geom type="box" size="0.005 0.03 0.01"/></body>
</body></worldbody><actuator><motor joint="p"/><motor joint="q"/></actuator></mujoco>)";
}

QString labText() {
    return QString::fromStdString(readFile(KESTREL_LAB_ARM "/urdf/lab_arm.urdf", mebibyte));
}

/// Writes the text into a copy of the test's package that has another name, and returns the setting for it.
QString stored(const Scratch& scratch, const QString& text) {
    if (!fs::exists(scratch / "copy")) {
        fs::copy(KESTREL_LAB_ARM, scratch / "copy", fs::copy_options::recursive);
    }
    writeAtomically(scratch / "copy/urdf/robot.xml", text.toStdString());
    return (text.contains("<mujoco") ? "model=ur5e;gripper_file=" : "file=") +
           QString::fromStdString(scratch / "copy/urdf/robot.xml");
}

} // namespace

class ArmTest : public QObject {
    Q_OBJECT

private slots:
    void theUr5eHasTheControllersFrames() {
        const Arm arm = ur5eArm({});
        Isometry3d flange(Eigen::Translation3d(-0.8172, -0.2329, 0.0628) *
                          Eigen::AngleAxisd(M_PI / 2, Vector3d::UnitX()));
        QCOMPARE_LT(apart(arm.chain().forward(Joints::Zero(6)), flange * Eigen::Translation3d(0, 0, 0.154)), 1e-5);
        const Isometry3d tool(Eigen::Translation3d(0.01, 0, 0.2) * Eigen::AngleAxisd(1, Vector3d::UnitZ()));
        QCOMPARE_LT(apart(ur5eArm({}, tool).chain().forward(Joints::Zero(6)), flange * tool), 1e-9);
    }

    void builtInArmsMoveLikeOutsideModels() {
        REQUIRE_REAL_DATA();
        for (const bool ur : {true, false}) {
            const fs::path file = dataFolder() / "robots" / (ur ? "ur5e/ur5e.xml" : "panda/panda.xml");
            const std::unique_ptr<mjModel, void (*)(mjModel*)> model(mj_loadXML(file.c_str(), nullptr, nullptr, 0),
                                                                     mj_deleteModel);
            const std::unique_ptr<mjData, void (*)(mjData*)> data(mj_makeData(model.get()), mj_deleteData);
            // That UR5e is turned a quarter from base_link, and has its lengths rounded to millimetres.
            const Arm arm = ur ? ur5eArm({}).placedAt(Isometry3d(Eigen::AngleAxisd(-M_PI / 2, Vector3d::UnitZ())))
                               : buildArm({BuiltInArm::Panda}, {});
            const int hand = mj_name2id(model.get(), mjOBJ_BODY, "hand");
            Random random(1, "joints");
            for (int draw = 0; draw < 100; ++draw) {
                const Joints at = anyJoints(arm.chain(), random);
                std::ranges::copy(at, data->qpos);
                mj_kinematics(model.get(), data.get());
                Isometry3d theirs(Eigen::Translation3d(Vector3d(ur ? data->site_xpos : data->xpos + 3 * hand)));
                theirs.linear() = Eigen::Matrix3d(ur ? data->site_xmat : data->xmat + 9 * hand).transpose();
                // Both files turn the tool about the flange's axis.
                theirs.rotate(Eigen::AngleAxisd(ur ? M_PI / 2 : M_PI / 4, Vector3d::UnitZ()));
                QCOMPARE_LT(apart(arm.chain().forward(at) * arm.toolToFlange().inverse(), theirs), ur ? 2e-3 : 1e-6);
            }
            for (int i = 0; i < std::ssize(arm.chain().joints); ++i) {
                QCOMPARE_LT(std::abs(arm.chain().joints[i].lower - model->jnt_range[2 * i]), 1e-3);
                QCOMPARE_LT(std::abs(arm.chain().joints[i].upper - model->jnt_range[2 * i + 1]), 1e-3);
                QCOMPARE(arm.chain().joints[i].effort, model->actuator_forcerange[2 * i + 1]);
            }
        }
    }

    void inverseKinematicsUndoesForwardWithinLimits() {
        for (const Arm& arm : {ur5eArm({}), buildArm({BuiltInArm::Panda}, {})}) {
            const Chain& chain = arm.chain();
            Random random(2, "joints");
            int solved = 0;
            for (int draw = 0; draw < 400; ++draw) {
                const Joints truth = anyJoints(chain, random);
                const Joints seed = 0.97 * truth + 0.03 * anyJoints(chain, random);
                if (const auto found = chain.inverse(chain.forward(truth), seed)) {
                    QVERIFY(chain.withinLimits(*found));
                    QCOMPARE_LT(apart(chain.forward(*found), chain.forward(truth)), 2e-5);
                    ++solved;
                }
            }
            QCOMPARE_GE(solved, 390);
            QVERIFY(!arm.reach(Isometry3d(Eigen::Translation3d(1.5, 0, 0))));
        }
    }

    void liftsBlocksAtAnyPlaceAndAngle_data() { addArms(); }
    void liftsBlocksAtAnyPlaceAndAngle() {
        QFETCH(const QString, settings);
        const auto gripper = armOf(settings);
        Random random(3, "places");
        for (int draw = 0; draw < 6; ++draw) {
            const Vector3d center(random.uniform(-0.12, 0.12), random.uniform(-0.12, 0.12), 0.015);
            const double yaw = draw * M_PI / 3;
            const Outcome outcome =
                executeGrasp(blockAt(center, yaw), *gripper, {center - Vector3d(0, 0, 0.01), yaw, 0.085});
            QVERIFY(outcome.success());
            const Vector3d moved = outcome.motion.frames.back().front().translation().cast<double>() - center;
            QCOMPARE_LT((moved - Vector3d(0, 0, 0.15)).norm(), 0.004);
            for (const Block& part : outcome.motion.bodies) {
                QVERIFY(!part.shape || (boundsOf(part.shape->surface).sizes().array() - 1).abs().maxCoeff() < 1e-4);
            }
        }
    }

    void opensOnlyAsWideAsTheGrasp_data() { addArms(); }
    void opensOnlyAsWideAsTheGrasp() {
        QFETCH(const QString, settings);
        const auto gripper = armOf(settings);
        const Scene scene = blockAt({0, 0, 0.02}, 0, {0.05, 0.08, 0.04});
        QVERIFY(executeGrasp(scene, *gripper, {{0, 0, 0.015}, 0, 0.056}).success());
        QVERIFY(!executeGrasp(scene, *gripper, {{0, 0, 0.015}, 0, 0.04}).success());
    }

    void stallsOnABlockWithinItsLimits_data() { addArms(); }
    void stallsOnABlockWithinItsLimits() {
        QFETCH(const QString, settings);
        const auto gripper = armOf(settings);
        const Chain& chain = gripper->arm().chain();
        const auto manoeuvre = gripper->plan({{0, 0, 0.005}, 0, 0.06}, {0.1, 0.15});
        Simulation world(blockAt({0, 0, 0.03}, 0, {0.16, 0.1, 0.06}), [&](mjSpec& spec) { manoeuvre->addTo(spec); });
        manoeuvre->start(world.model(), world.data());
        Joints at(std::ssize(chain.joints));
        for (int step = 0; step < 300; ++step) {
            manoeuvre->drive(world.model(), world.data(), {std::max(0.005, 0.1 - 0.001 * step), 0});
            world.step();
            for (int i = 0; i < at.size(); ++i) {
                at[i] = world.data().qpos[7 + i];
                QCOMPARE_LE(std::abs(world.data().qfrc_actuator[6 + i]), chain.joints[i].effort);
            }
            QVERIFY(chain.withinLimits(at));
        }
        double onTable = 0;
        for (int i = 0; i < world.data().ncon; ++i) {
            std::array<double, 6> force{};
            mj_contactForce(&world.model(), &world.data(), i, force.data());
            onTable += world.data().contact[i].geom[0] == 0 ? force[0] : 0;
        }
        QCOMPARE_LT(std::abs(onTable - 9.81 * world.model().body_mass[1] - pressForce), 2);
        QCOMPARE_LT(chain.forward(at).translation().head<2>().norm(), 0.003);
    }

    void gripsWithTheSettingsForceAndFriction() {
        // The block weighs 2.8 N, and two pads hold up to 2 × friction × force.
        const Scene scene = blockAt({0, 0, 0.025}, 0, {0.06, 0.16, 0.05});
        for (const char* settings : {"model=panda", "file=LAB"}) {
            const Grasp grasp{{0, 0, 0.015}, 0, 0.07};
            QVERIFY(executeGrasp(scene, *armOf(settings, {.friction = 0.8, .force = 4}), grasp).success());
            QVERIFY(!executeGrasp(scene, *armOf(settings, {.friction = 0.2, .force = 4}), grasp).success());
        }
    }

    void plansOnlyWhatItCanReachAllTheWay() {
        for (const char* settings : {"model=ur5e", "model=panda"}) {
            const auto gripper = armOf(settings);
            Random random(4, "grasps");
            for (int draw = 0; draw < 500; ++draw) {
                const Vector3d position(random.uniform(-0.16, 0.16), random.uniform(-0.2, 0.2), random.uniform(0, 0.1));
                QVERIFY(gripper->plan({position, random.uniform(0, 2 * M_PI), 0.08}, {0.12, position.z() + 0.15}));
            }
            QVERIFY(!gripper->plan({{0.6, 0, 0.01}, 0, 0.08}, {0.06, 0.16}));
            QVERIFY(!gripper->plan({{0.1, 0, 0.01}, 0, 0.08}, {0.06, 1.1}));
            QVERIFY(!gripper->plan({{0.1, 0, 0.01}, 0, 0.08}, {1.1, 0.16}));
        }
        // A wrist with little more than half a turn serves every angle, by one half turn or the other.
        const Scratch scratch;
        const auto stiff = armOf(
            stored(scratch, labText().replace(R"("continuous">)", R"("revolute"><limit lower="-1.7" upper="1.7"/>)")));
        for (int i = 0; i < 24; ++i) {
            QVERIFY(stiff->plan({{0, 0.05, 0.01}, i * M_PI / 12, 0.08}, {0.06, 0.16}));
        }
    }

    void measuresGrippersFromTheirMotion() {
        const Scratch scratch;
        const auto twin = armOf(stored(scratch, twinGripper()));
        QCOMPARE_LT(std::abs(twin->arm().opening() - 0.07), 1e-4);
        QCOMPARE_LT((twin->arm().toolToFlange().translation() - Vector3d(0, 0, 0.1)).norm(), 1e-4);
        QVERIFY(executeGrasp(blockAt({0, 0, 0.015}), *twin, {{0, 0, 0.005}, 0, 0.085}).success());
        QCOMPARE_LT(std::abs(armOf("file=LAB")->arm().opening() - 2 * (0.008 + 0.06 * std::sin(0.6))), 1e-4);
        QCOMPARE_LT(std::abs(armOf("model=panda", {.opening = 0.14})->arm().opening() - 0.14), 1e-5);
        REQUIRE_REAL_DATA();
        QCOMPARE_LT(std::abs(armOf("file=DATA/panda/panda.xml")->arm().opening() - 0.08), 0.002);
        QCOMPARE_LT(std::abs(armOf("model=ur5e;gripper_file=DATA/robotiq-2f85/2f85.xml")->arm().opening() - 0.085),
                    0.002);
    }

    void theBaseStandsWhereTheSettingsSay() {
        const Scratch scratch;
        QString text = labText();
        text.replace(R"(<link name="world"/>)", R"(<link name="world"/><link name="room"/>
<link name="bench"><collision><geometry><box size="2 2 2"/></geometry></collision></link>
<joint name="a" type="fixed"><parent link="room"/><child link="bench"/></joint>
<joint name="b" type="fixed"><parent link="bench"/><child link="world"/><origin xyz="-0.5 0.2 0.75"/></joint>)");
        const auto moved = armOf(stored(scratch, text));
        const Joints zero = Joints::Zero(6);
        QCOMPARE_LT(apart(moved->arm().chain().forward(zero), armOf("file=LAB")->arm().chain().forward(zero)), 1e-9);
        QVERIFY(executeGrasp(blockAt({0, 0, 0.015}), *moved, {.position = {0, 0, 0.005}, .width = 0.085}).lifted);
    }

    void saysWhatIsWrong_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("more");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* cause, const QString& text, const char* more = "") {
            QTest::newRow(cause) << text << more << cause;
        };
        const auto lab = [](const char* from, const char* to) { return labText().replace(from, to); };
        row("robot.xml, line 2: is not the XML", "<robot>\n<link</robot>");
        row("begins with <sdf>", "<sdf/>");
        row("xacro", lab("<link name=\"tool\"/>", "<xacro:tool/>"));
        row("is '0 0 0,38'", lab("0 0 0.38", "0 0 0,38"));
        row("wrist.obj' was not found", lab("wrist.stl", "wrist.obj"));
        row("must be an STL or OBJ", lab("wrist.stl", "wrist.dae"));
        row("needs a scale of 0.001", lab("0.001 0.001 0.001", "1 1 1"));
        row("mimics 'other'", lab("mimic joint=\"knuckle_a\"", "mimic joint=\"other\""));
        row("type 'planar'", lab("continuous", "planar"));
        row("joint 'lean' needs an effort", lab("effort=\"120\"", "effort=\"1\""));
        row("move independently", lab("<mimic", "<note"));
        row("did you mean 'tool'", labText(), ";flange=tool0");
        row("has 2 joints", labText(), ";flange=upper");
        row("no joint 'thumb'", labText(), ";finger_joints=[thumb]");
        row("cannot point down", labText(), ";distance=1.5");
        row("each name an arm", labText(), ";model=panda");
        row("fingers of its own", labText(), ";gripper_file=LAB");
        row("may not run code",
            twinGripper().replace("<worldbody>", "<extension><plugin plugin=\"x\"/></extension><worldbody>"));
        row("includes itself", "<mujoco><include file=\"robot.xml\"/></mujoco>");
        row("more than 20000 elements", "<mujoco><worldbody><replicate count=\"999999\"/></worldbody></mujoco>");
        const auto mjcf = [](const QString& sections) { return "<mujoco>" + sections + "</mujoco>"; };
        row("with their copies", mjcf(R"(<worldbody><body name="a"/>)" +
                                      QString(R"(<attach body="a" prefix="b"/>)").repeated(40) + "</worldbody>"));
        row("copies and tables", mjcf(R"(<size nuser_geom="2000000000"/>)"));
        row("2000 bodies", mjcf(R"(<worldbody><replicate count="1500"><body><joint/></body></replicate></worldbody>)"));
        row("line 2: has more than", mjcf("<asset>\n"
                                          R"(<hfield name="a" nrow="40000" ncol="40000" size="1 1 1 1"/></asset>)"));
        row("more than 2000 visual",
            lab(R"(<link name="tool"/>)", "")
                .replace("</robot>",
                         R"(<link name="tool">)" + QString("<visual/>").repeated(2001) + "</link></robot>"));
        row("MuJoCo cannot read it", twinGripper().replace("slide", "glide"));
        row("does not close two fingers", twinGripper(), ";finger_joints=[p]");
    }
    void saysWhatIsWrong() {
        QFETCH(const QString, text);
        QFETCH(const QString, more);
        QFETCH(const QString, cause);
        const Scratch scratch;
        VERIFY_CONTAINS(refusal([&] { armOf(stored(scratch, text) + more); }), cause);
    }

    void aPipeNamedAsAFileIsNotWaitedFor() {
        const Scratch scratch;
        QCOMPARE(mkfifo((scratch / "pipe.stl").c_str(), 0600), 0);
        const auto withAsset = [&](const QString& asset) {
            return refusal(
                [&] { armOf(stored(scratch, twinGripper().replace("<worldbody>", asset + "<worldbody>"))); });
        };
        const QString pipe = QString::fromStdString(scratch / "pipe.stl");
        VERIFY_CONTAINS(withAsset(R"(<asset><mesh file="../../pipe.stl"/></asset>)"), "pipe.stl: is a pipe");
        VERIFY_CONTAINS(
            withAsset(R"(<compiler meshdir="../.." strippath="true"/><asset><mesh file="gone/pipe.stl"/></asset>)"),
            "pipe.stl: is a pipe");
        VERIFY_CONTAINS(withAsset(QString(R"(<asset><mesh file="/.%1"/></asset>)").arg(pipe)), "pipe.stl: is a pipe");
        VERIFY_CONTAINS(withAsset(QString(R"(<include file="%1"/>)").arg(pipe)), "pipe.stl: is a pipe");
        VERIFY_CONTAINS(withAsset(QString(R"(<asset><hfield file="%1" size="1 1 1 1"/></asset>)").arg(pipe)),
                        "(accepted)");
    }

    void aDescriptionMayComeInParts() {
        const Scratch scratch;
        fs::create_directories(scratch / "parts");
        writeAtomically(scratch / "parts/fingers.xml",
                        twinGripper().replace(R"(<body pos="1 0 0.5">)", R"(<body name="palm">)").toStdString());
        writeAtomically(scratch / "parts/hand.xml", R"(<mujoco><include file="fingers.xml"/></mujoco>)");
        for (const char* text : {R"(<mujoco><include file="../../parts/hand.xml"/></mujoco>)",
                                 R"(<mujoco><asset><model name="m" file="../../parts/hand.xml"/></asset>)"
                                 R"(<worldbody><attach model="m" body="palm" prefix="a"/></worldbody></mujoco>)"}) {
            QCOMPARE_LT(std::abs(armOf(stored(scratch, text))->arm().opening() - 0.07), 1e-4);
        }
    }

    void damagedFilesLoadOrAreRefusedAndNothingIsWritten() {
        const Scratch scratch;
        stored(scratch, "");
        const fs::path before = fs::current_path();
        fs::current_path(scratch / "copy/urdf");
        Random random(5, "damage");
        int refused = 0;
        for (int draw = 0; draw < 120; ++draw) {
            QString text = draw % 2 == 0 ? labText() : twinGripper();
            const QStringList junk{"", "9e9", "-", "nan", "0", "<", "\""};
            const auto place = static_cast<qsizetype>(random.below(text.size()));
            text.replace(draw % 4 < 2 ? place : std::max(place, text.indexOf('0', place)), 1, junk[random.below(7)]);
            refused += refusal([&] { armOf(stored(scratch, text)); }) != "(accepted)" ? 1 : 0;
        }
        fs::current_path(before);
        QCOMPARE_GT(refused, 40);
        QCOMPARE(std::distance(fs::directory_iterator(scratch / "copy/urdf"), {}), 2);
    }
};

QTEST_GUILESS_MAIN(ArmTest)
#include "arm_test.moc"
