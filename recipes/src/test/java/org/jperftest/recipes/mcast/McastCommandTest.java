package org.jperftest.recipes.mcast;

import static org.assertj.core.api.Assertions.assertThat;

import org.jperftest.testing.Outcome;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Joining takes a kernel RDMA device, so the rest is tested in the lab. */
class McastCommandTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "-s | --group",
                "-m 192.0.2.1 | not a multicast address",
                "-m 239.1.1.1 -m 239.1.1.1 | named twice",
                "-m 239.1.1.1 -m ff0e::1 | one address family",
                "-m 239.1.1.1 -C 5 -D 5 | only one of them",
                "-m 239.1.1.1 -C -1 | 0 or more",
                "-m 239.1.1.1 --rate 5 | for a sender",
                "-m 239.1.1.1 -s --rate 0 | at least 0.001",
                "-m 239.1.1.1 --segment 239.1.1.2=file | does not name a joined group",
                "-m 239.1.1.1 --segment file | does not name a joined group",
                "-m 239.1.1.1 --segment 239.1.1.1=a --segment 239.1.1.1=b | two segments",
                "-m 239.1.1.1 --segment 239.1.1.1=a --json ./a | also the output a",
                "-m 239.1.1.1 --segment 239.1.1.1=a --json a -s | also the input a",
                "-m 239.1.1.1 --segment 239.1.1.1=pom.xml | not a segment file"
            })
    void badUsageIsExplained(String arguments, String explanation) {
        assertThat(Outcome.of(new McastCommand(), arguments.split(" ")).expect(2).err())
                .contains(explanation, "Fix:");
    }
}
