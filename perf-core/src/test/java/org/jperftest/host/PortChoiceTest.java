package org.jperftest.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.testing.Adapters.MLX5_GIDS;
import static org.jperftest.testing.Adapters.gid;
import static org.jperftest.testing.Adapters.infiniBand;
import static org.jperftest.testing.Adapters.roce;
import static org.jperftest.verbs.GidEntry.Type.ROCE_V2;
import static org.jperftest.verbs.PortInfo.State.ACTIVE;
import static org.jperftest.verbs.PortInfo.State.DOWN;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jperftest.host.PortChoice.Wishes;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.PortInfo.State;
import org.jperftest.verbs.VerbsException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PortChoiceTest {
    private static final Wishes ANY = new Wishes(null, null, null, true);
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final InetAddress FABRIC = InetAddress.ofLiteral("198.51.100.1");
    private static final InetAddress MANAGEMENT = InetAddress.ofLiteral("203.0.113.1");
    private static final InetAddress ELSEWHERE = InetAddress.ofLiteral("203.0.113.77");
    private static final GidEntry OTHER_GID = gid(3, "192.0.2.9", ROCE_V2);

    private final List<String> opened = new ArrayList<>();
    private final PortSearch fourDevices =
            host(
                    roce("mlx5_0", 1, DOWN, MLX5_GIDS),
                    roce("mlx5_1", 1, ACTIVE, List.of(OTHER_GID)),
                    roce("mlx5_2", 1, DOWN, List.of()),
                    roce("mlx5_2", 2, ACTIVE, MLX5_GIDS),
                    infiniBand("mlx5_3", 1, ACTIVE));

    @Test
    void prefersThePortThatHoldsTheLocalAddressAndLooksNoFurther() {
        assertThat(fourDevices.choose(ANY, FABRIC, ELSEWHERE))
                .isEqualTo(new PortChoice("mlx5_2", 2, MLX5_GIDS.getLast(), false));
        assertThat(opened).containsExactly("mlx5_0", "mlx5_1", "mlx5_2");
    }

    @Test
    void otherwiseTakesTheFirstActivePortHavingOpenedEachDeviceOnce() {
        assertThat(fourDevices.choose(ANY, MANAGEMENT, ELSEWHERE))
                .isEqualTo(new PortChoice("mlx5_1", 1, OTHER_GID, false));
        assertThat(opened).doesNotHaveDuplicates();
    }

    @Test
    void loopbackStopsAtTheFirstActivePort() {
        assertThat(fourDevices.choose(ANY, LOOPBACK, LOOPBACK).device()).isEqualTo("mlx5_1");
        assertThat(opened).containsExactly("mlx5_0", "mlx5_1");
    }

    @Test
    void whatIsNamedOutranksTheAddress() {
        assertThat(choose(new Wishes("mlx5_1", null, null, true)).gid()).isEqualTo(OTHER_GID);
        assertThat(opened).containsExactly("mlx5_1");
        assertThat(choose(new Wishes(null, 1, null, true)).device()).isEqualTo("mlx5_1");
        assertThat(choose(new Wishes(null, null, 0, true)).gid()).isEqualTo(MLX5_GIDS.getFirst());
    }

    @Test
    void infiniBandHasAGidOnlyIfAsked() {
        assertThat(choose(new Wishes("mlx5_3", null, null, true)).gid()).isNull();
        assertThat(choose(new Wishes("mlx5_3", null, 0, true)).gid()).isNotNull();
    }

    @Test
    void passesOverAPortWithoutGidsAndADeviceThatDoesNotOpen() {
        var readable = host(roce("b", 1, ACTIVE, List.of()), infiniBand("c", 1, ACTIVE));
        var search = new PortSearch(() -> List.of("a", "b", "c"), readable.portsOf());
        assertThat(search.choose(ANY, MANAGEMENT, ELSEWHERE).device()).isEqualTo("c");

        var closed = new PortSearch(() -> List.of("a"), readable.portsOf());
        assertThatThrownBy(() -> closed.choose(ANY, LOOPBACK, LOOPBACK))
                .hasMessageContaining("Cannot open a");
    }

    @Test
    void fallsBackOnlyWithNoDeviceWithLeaveAndOnOneHost() {
        assertThat(host().choose(ANY, LOOPBACK, LOOPBACK))
                .isEqualTo(new PortChoice("shm0", 1, null, true));
        assertFails(() -> host().choose(ANY, FABRIC, ELSEWHERE), "no RDMA device", "203.0.113.77");
        var strict = new Wishes(null, null, null, false);
        assertFails(() -> host().choose(strict, LOOPBACK, LOOPBACK), "no RDMA device");
        assertFails(() -> host().check(strict), "no RDMA device");
        assertFails(() -> host(infiniBand("a", 1, DOWN)).choose(ANY, LOOPBACK, LOOPBACK), "DOWN");
    }

    @Test
    void sharedMemoryByNameIsNoFallbackAndStaysOnOneHost() {
        var named = new Wishes("shm0", null, null, false);
        assertThat(fourDevices.choose(named, FABRIC, FABRIC).fallback()).isFalse();
        assertFails(() -> choose(named), "shm0 connects processes of one host");
    }

    @Test
    void aMissingPortIsNamedWithThoseThatExist() {
        assertFails(
                () -> fourDevices.check(new Wishes("mlx5_2", 3, null, true)),
                "no port 3 on mlx5_2",
                "port 1 of mlx5_2, port 2 of mlx5_2");
        assertFails(() -> choose(new Wishes(null, 0, null, true)), "no port 0 on any device");
    }

    @ParameterizedTest
    @CsvSource({"DOWN, cable", "INIT, opensm", "ARMED, try again"})
    void anInfiniBandPortGetsAdviceByItsState(State state, String advice) {
        assertFails(
                () -> host(infiniBand("a", 1, state)).check(new Wishes("a", 1, null, true)),
                "Port 1 of a is " + state,
                advice);
    }

    @Test
    void anEthernetPortThatIsDownNamesItsInterface() {
        assertFails(() -> choose(new Wishes("mlx5_0", null, null, true)), "ip link set eth2 up");
    }

    @Test
    void anEmptyEntryListsTheUsableOnes() {
        var hole = new Wishes("mlx5_2", null, 2, true);
        String[] words = {"GID entry 2 of port 2 of mlx5_2 is empty", "5  192.0.2.1 (RoCE v2)"};
        assertFails(() -> choose(hole), words);
        assertFails(() -> fourDevices.check(hole), words);
    }

    @Test
    void anEmptyTableHasNoUsableGid() {
        assertFails(
                () -> host(roce("a", 1, ACTIVE, List.of())).choose(ANY, LOOPBACK, LOOPBACK),
                "no usable GID",
                "IP address");
    }

    @Test
    void aServerThatNamedNothingOpensNothingBeforeItsClient() {
        fourDevices.check(ANY);
        assertThat(opened).isEmpty();
    }

    @Test
    void gidsMustBeOfOneFamily() {
        Gid ipv6 = Gid.of(InetAddress.ofLiteral("2001:db8::1"));
        assertFails(
                () -> PortChoice.requireSameFamily(Gid.of(FABRIC), ipv6),
                "198.51.100.1 (IPv4)",
                "(IPv6)");
        assertThatCode(() -> PortChoice.requireSameFamily(Gid.of(FABRIC), Gid.of(ELSEWHERE)))
                .doesNotThrowAnyException();
    }

    @Test
    void knowsAPeerOnThisHost() {
        assertThat(PortChoice.sameHost(LOOPBACK, InetAddress.ofLiteral("127.0.0.2"))).isTrue();
        assertThat(PortChoice.sameHost(FABRIC, FABRIC)).isTrue();
        assertThat(PortChoice.sameHost(FABRIC, ELSEWHERE)).isFalse();
    }

    private PortChoice choose(Wishes wishes) {
        return fourDevices.choose(wishes, FABRIC, ELSEWHERE);
    }

    private PortSearch host(DevicePort... ports) {
        return new PortSearch(
                () -> Stream.of(ports).map(DevicePort::device).distinct().toList(),
                name -> {
                    opened.add(name);
                    List<DevicePort> own =
                            Stream.concat(
                                            Stream.of(ports),
                                            Stream.of(infiniBand("shm0", 1, ACTIVE)))
                                    .filter(port -> port.device().equals(name))
                                    .toList();
                    if (own.isEmpty()) {
                        throw new VerbsException("Cannot open " + name + ".", "allow it.");
                    }
                    return own;
                });
    }

    private static void assertFails(ThrowingCallable call, String... words) {
        assertThatThrownBy(call)
                .isInstanceOf(Failure.class)
                .hasMessageContaining("\nFix: ")
                .hasMessageContainingAll(words);
    }
}
