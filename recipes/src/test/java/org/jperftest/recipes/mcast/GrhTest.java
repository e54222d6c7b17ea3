package org.jperftest.recipes.mcast;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.HexFormat;
import org.jperftest.verbs.Gid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GrhTest {
    /** From 192.0.2.1 to 239.1.2.3, with a correct checksum. */
    private static final String IPV4 = "4500008000004000" + "40118767" + "c0000201" + "ef010203";

    @ParameterizedTest
    @ValueSource(strings = {"00", "60", "ff"})
    void anIpv4HeaderIsFoundWhateverPrecedesIt(String leftOver) {
        assertThat(read(leftOver.repeat(20) + IPV4))
                .isEqualTo(new Grh(gid("192.0.2.1"), gid("239.1.2.3")));
    }

    @Test
    void anIpv6HeaderIsNotMistakenForIpv4ByItsSourceAddress() {
        String source = "20010db80000000000000000" + "45000001";
        String group = "ff0e0000000000000000000000000007";
        assertThat(read("6000000000101140" + source + group))
                .isEqualTo(new Grh(gid("2001:db8::4500:1"), gid("ff0e::7")));
    }

    @Test
    void anInfinibandGrhGivesTheWholeMgid() {
        String source = "fe800000000000000002c90300000001";
        String group = "ff12401bffff0000000000000f010203";
        assertThat(read("6000000000101b01" + source + group).destination())
                .isEqualTo(gid("ff12:401b:ffff::f01:203"));
    }

    private static Grh read(String hex) {
        return Grh.read(MemorySegment.ofArray(HexFormat.of().parseHex("aa" + hex)), 1);
    }

    private static Gid gid(String address) {
        return Gid.of(InetAddress.ofLiteral(address));
    }
}
