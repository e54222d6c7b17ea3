package org.jperftest.verbs;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The remedies that differ in a container, where the host's set-up may be sound and only not passed
 * in.
 */
public record Remedies(boolean inContainer) {
    /** For this process. */
    public static final Remedies HERE =
            new Remedies(
                    System.getenv("KUBERNETES_SERVICE_HOST") != null
                            || System.getenv("container") != null
                            || Files.exists(Path.of("/.dockerenv"))
                            || Files.exists(Path.of("/run/.containerenv")));

    private static final String PASS_DEVICES =
            "give this container /dev/infiniband: --device /dev/infiniband in Docker or podman, or"
                    + " the RDMA device plugin's resource in Kubernetes.";

    /** For a host that seems to have no RDMA device. */
    public String noDevice(String onHost) {
        return inContainer && !Files.isDirectory(Path.of("/dev/infiniband"))
                ? PASS_DEVICES + " On the host, " + onHost
                : onHost;
    }

    /** The notice of a command that goes on without an RDMA device. */
    public String sharedMemoryNotice() {
        return "This host has no RDMA device, so the run uses shm0, which is shared memory."
                + (inContainer ? " For an adapter, " + PASS_DEVICES : "");
    }

    /** How to raise the memlock limit, without a full stop. */
    public String raiseMemlock() {
        return inContainer
                ? "raise this container's memlock limit, `ulimit -l` (--ulimit memlock=-1 in Docker"
                        + " or podman; the capability IPC_LOCK in Kubernetes)"
                : "raise the memlock limit (`ulimit -l unlimited`; /etc/security/limits.conf;"
                        + " LimitMEMLOCK=infinity in systemd)";
    }

    /** For a RoCE port whose GID table is empty. */
    public String emptyGidTable() {
        String onHost =
                "give its network interface an IP address (`rdma link` names the interface).";
        return inContainer
                ? "RoCE needs the adapter's network interface inside this container: give it"
                        + " --network host, or in Kubernetes hostNetwork or a secondary network on"
                        + " that adapter. On the host, "
                        + onHost
                : onHost;
    }
}
