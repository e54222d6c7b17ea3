package org.jperftest.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class RemediesTest {
    @Test
    void aContainerIsToldWhatToPassIn() {
        var remedies = new Remedies(true);
        assertThat(remedies.sharedMemoryNotice())
                .contains("--device /dev/infiniband", "device plugin");
        assertThat(remedies.raiseMemlock()).contains("--ulimit memlock=-1", "IPC_LOCK");
        assertThat(remedies.emptyGidTable())
                .contains("--network host", "hostNetwork", "an IP address");
    }

    @Test
    void aHostHearsNothingOfContainers() {
        var remedies = new Remedies(false);
        assertThat(
                        List.of(
                                remedies.noDevice("load the driver."),
                                remedies.sharedMemoryNotice(),
                                remedies.raiseMemlock(),
                                remedies.emptyGidTable()))
                .noneMatch(text -> text.contains("container") || text.contains("Kubernetes"));
    }
}
