package kuntur.execute.resources;

/** A configured slot. {@code type} is 0 for a slot that no {@code SLOT_TYPE} knob describes. */
public record SlotSpec(int id, int type, boolean partitionable, ResourceQuantities resources) {}
