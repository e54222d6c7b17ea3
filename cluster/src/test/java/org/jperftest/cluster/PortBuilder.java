package org.jperftest.cluster;

import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.NodeInventory.Port;

/** A made-up port: unless told otherwise, an active one of a 400 Gb/s InfiniBand adapter. */
public final class PortBuilder {
    private final String device;
    private String linkLayer = "InfiniBand";
    private String model = "02c9:1021";
    private double gigabits = 400;
    private String pcie = "16.0 GT/s x16";
    private double pcieGigabits = 500;
    private String guid;
    private String slot;
    private boolean software;
    private boolean down;

    public PortBuilder(String device) {
        this.device = device;
    }

    public PortBuilder at(int node, int position) {
        guid = "0xa088c203%04x%04x".formatted(node, position);
        slot = "0000:%02x:00.0".formatted(0x10 + position);
        return this;
    }

    public PortBuilder ethernet(double rate) {
        linkLayer = "Ethernet";
        return rate(rate);
    }

    public PortBuilder model(String other) {
        model = other;
        return this;
    }

    public PortBuilder rate(double rate) {
        gigabits = rate;
        return this;
    }

    public PortBuilder pcie(String link, double rate) {
        pcie = link;
        pcieGigabits = rate;
        return this;
    }

    public PortBuilder software(boolean is) {
        software = is;
        return this;
    }

    public PortBuilder down() {
        down = true;
        return this;
    }

    public Port build() {
        return new Port(
                device,
                1,
                null,
                software,
                "1.0",
                gigabits,
                4096,
                pcie,
                0,
                down ? "Port 1 of " + device + " is DOWN, not ACTIVE." : null,
                null,
                down ? NodeInventory.State.DOWN : NodeInventory.State.ACTIVE,
                linkLayer,
                model,
                guid,
                slot,
                pcieGigabits,
                null,
                false,
                null,
                null);
    }
}
