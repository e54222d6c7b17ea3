package org.jperftest.host;

/**
 * A GPU that this process may use.
 *
 * @param index its number in the driver, which {@code CUDA_VISIBLE_DEVICES} changes
 * @param pciAddress as in sysfs, such as {@code 0000:5d:00.0}
 */
public record Gpu(int index, String name, String pciAddress) {}
