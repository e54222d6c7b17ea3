package org.jperftest.cli;

import java.net.InetSocketAddress;
import org.jperftest.api.Node;
import org.jperftest.channel.Link;
import org.jperftest.session.Environment;
import org.jperftest.session.Observer;
import org.jperftest.session.Session;
import org.jperftest.session.SideChannels;
import org.jperftest.spec.Settings;

/**
 * Opens a side channel and a session by hand. {@link Node} does both, and shares what tests can
 * share.
 */
public final class Links {
    private Links() {}

    public static Link connect(
            Settings settings, InetSocketAddress server, Environment environment) {
        return SideChannels.connect(settings, server, environment);
    }

    /** Trades versions, and returns a session for the peer that this finds. */
    public static Session greet(
            Link link,
            boolean client,
            Settings settings,
            Environment environment,
            Observer observer) {
        return SideChannels.session(link, client, settings, environment, observer, null);
    }
}
