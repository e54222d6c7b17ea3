package org.jperftest.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.jperftest.cluster.plan.DeviceWishes;
import org.jperftest.cluster.plan.FabricChoice;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which ports are the fabric, on nodes as users have them. */
class FabricChoiceTest {
    private static Port ib(int number) {
        return port(number).build();
    }

    private static PortBuilder port(int number) {
        return new PortBuilder("mlx5_" + number).at(0, number);
    }

    private static final Port MANAGEMENT = port(8).ethernet(100).build();
    private static final List<Port> WHOLE = List.of(ib(0), ib(1), ib(2), MANAGEMENT);

    /** For each node, its rails: a name, with the state after it unless that is ACTIVE. */
    private static List<String> rails(String devices, List<List<Port>> nodes) {
        var wishes =
                DeviceWishes.of(
                        Settings.parse(
                                TestKind.WRITE_BW,
                                devices.isEmpty() ? Map.of() : Map.of("ib-dev", devices)));
        List<FabricChoice.Offer> offers =
                nodes.stream()
                        .map(
                                ports ->
                                        new FabricChoice.Offer(
                                                new NodeInventory(
                                                        "host", "", "", null, List.of(), ports, 0),
                                                wishes,
                                                false))
                        .toList();
        return FabricChoice.of(offers).stream()
                .map(
                        node ->
                                node.adapters().stream()
                                        .map(
                                                port ->
                                                        port.device().replace("mlx5_", "")
                                                                + (port.usable()
                                                                        ? ""
                                                                        : "=" + port.state()))
                                        .collect(joining(" ")))
                .toList();
    }

    @Test
    void infiniBandIsTheFabricAndEachNodeIsHeldToWhatTheOthersHave() {
        assertThat(
                        rails(
                                "",
                                List.of(
                                        WHOLE,
                                        List.of(ib(0), port(1).down().build(), ib(2), MANAGEMENT),
                                        List.of(ib(0), ib(1), MANAGEMENT),
                                        List.of(MANAGEMENT))))
                .containsExactly(
                        "0 1 2", "0 1=DOWN 2", "0 1 2=MISSING", "0=MISSING 1=MISSING 2=MISSING");
    }

    @Test
    void anAdapterThatVanishedIsKnownByItsSlotAlthoughTheNextHasItsName() {
        List<Port> renamed = List.of(ib(0), new PortBuilder("mlx5_1").at(0, 2).build());
        assertThat(rails("", List.of(WHOLE, WHOLE, renamed))).last().isEqualTo("0 1=MISSING 1");
    }

    @Test
    void aDeadFabricIsNotReplacedByTheManagementNetwork() {
        List<Port> dead = List.of(port(0).down().build(), port(1).down().build(), MANAGEMENT);
        assertThat(rails("", List.of(dead, dead, dead))).containsOnly("0=DOWN 1=DOWN");
    }

    @Test
    void onEthernetTheFastestPortsAreTheFabricAndOneThatTrainedLowStaysInIt() {
        Port spare = port(9).down().build();
        List<Port> sound =
                List.of(
                        port(0).ethernet(400).build(),
                        port(1).ethernet(400).build(),
                        MANAGEMENT,
                        spare);
        List<Port> low =
                List.of(
                        port(0).ethernet(400).build(),
                        port(1).ethernet(100).build(),
                        MANAGEMENT,
                        spare);
        assertThat(rails("", List.of(sound, low, sound))).containsOnly("0 1");
    }

    @Test
    void portsThatNoNodeUsesAndOneNodesExtraPortMakeNoSuspect() {
        List<Port> usual = List.of(ib(0), port(1).down().build());
        assertThat(rails("", List.of(usual, usual, usual, List.of(ib(0), ib(1)))))
                .containsOnly("0");
    }

    @Test
    void namesMayDifferBetweenNodesAndCountByNumber() {
        assertThat(
                        rails(
                                "",
                                List.of(
                                        List.of(ib(10), ib(2)),
                                        List.of(ib(10), ib(2)),
                                        List.of(ib(4), ib(5)))))
                .containsExactly("2 10", "2 10", "4 5");
    }

    @Test
    void anotherClassOfNodeNeedNotHaveAsManyPorts() {
        List<Port> small = List.of(port(0).model("02c9:101b").build());
        assertThat(rails("", List.of(WHOLE, WHOLE, small, small)))
                .containsExactly(
                        "0 1 2", "0 1 2", "0 =NOT_FITTED =NOT_FITTED", "0 =NOT_FITTED =NOT_FITTED");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "all | 0 1 2 8",
                "mlx5_* | 0 1 2 8",
                "mlx5_[0-1] | 0 1",
                "mlx5_{0,8} | 0 8",
                "mlx5_2,mlx5_0 | 2 0",
                "mlx5_8 | 8",
                "mlx5_0,mlx5_7 | 0 7=MISSING"
            })
    void dashDTakesNamesPatternsOrAll(String devices, String expected) {
        assertThat(rails(devices, List.of(WHOLE, WHOLE, WHOLE))).containsOnly(expected);
    }

    @Test
    void aPatternThatMatchesNothingIsRefused() {
        assertThatThrownBy(() -> rails("mlx5_0,bnxt*", List.of(WHOLE, WHOLE)))
                .hasMessageContaining("No node has a port that -d bnxt* matches");
    }
}
