package org.jperftest.verbs;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** rdma_cm: connects queue pairs by IP address. Every wait is bounded. */
public interface ConnectionManager {
    /**
     * Listens for RC connections or UD peers. Port 0 picks a free port, and {@code ::} takes IPv4
     * clients too.
     */
    Listener listen(InetSocketAddress address, Transport transport);

    /**
     * Finds the device and route that lead to a listener, without contacting it yet.
     *
     * @param source the local address, or null to ask the routing table
     * @param typeOfService the IP type of service, or null for the default
     */
    Connection resolve(
            @Nullable InetAddress source,
            InetSocketAddress target,
            Transport transport,
            @Nullable Integer typeOfService,
            Duration timeout);

    /**
     * Opens one id for multicast, on the device that has {@code source} or else leads to {@code
     * anyGroup}.
     */
    MulticastEndpoint openMulticast(
            @Nullable InetAddress source, InetAddress anyGroup, Duration timeout);
}
