package kuntur.execute.slot;

import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import kuntur.classad.ClassAd;
import kuntur.execute.attempt.ExecuteAttempt;
import kuntur.execute.resources.ResourceQuantities;
import kuntur.execute.resources.SlotSpec;
import kuntur.pool.messaging.EventLoop;
import org.jspecify.annotations.Nullable;

/** A static, partitionable or dynamic slot. */
final class ExecuteSlot {
  final SlotSpec spec;
  final @Nullable ExecuteSlot parent;
  final int number;
  final String name;
  final NavigableMap<Integer, ExecuteSlot> children = new TreeMap<>();

  final JobStartCounter startCounter = new JobStartCounter();

  /** For a partitionable slot, the unallocated resources. */
  ResourceQuantities resources;

  @Nullable SlotClaim claim;

  /** The claim that gets the slot when the current claim has ended. */
  @Nullable SlotClaim preemptingClaim;

  /** The eviction request that {@code preemptingClaim} causes. */
  @Nullable EvictionRequest preemptionRequest;

  String state = "Owner";
  String activity = "Idle";
  long enteredStateTime;
  long enteredActivityTime;
  long cpuBusySince = Long.MAX_VALUE;

  /** Its base ad with the machine's changing attributes. Null when those have changed. */
  @Nullable ClassAd commonAd;

  ClassAd ad = ClassAd.EMPTY;
  EventLoop.@Nullable Timer timer;

  ExecuteSlot(SlotSpec spec, String machine, long now) {
    this(spec, null, 0, "slot" + spec.id() + "@" + machine, spec.resources(), now);
  }

  private ExecuteSlot(
      SlotSpec spec,
      @Nullable ExecuteSlot parent,
      int number,
      String name,
      ResourceQuantities resources,
      long now) {
    this.spec = spec;
    this.parent = parent;
    this.number = number;
    this.name = name;
    this.resources = resources;
    enteredStateTime = now;
    enteredActivityTime = now;
  }

  boolean isPartitionable() {
    return parent == null && spec.partitionable();
  }

  @Nullable ExecuteAttempt getAttempt() {
    return claim == null ? null : claim.attempt;
  }

  /** Creates a dynamic slot from this slot's resources, with the lowest free number. */
  ExecuteSlot createDynamicSlot(ResourceQuantities childResources, long now) {
    int childNumber = children.size() + 1;
    if (!children.isEmpty() && children.lastKey() >= childNumber) {
      childNumber =
          IntStream.iterate(1, n -> n + 1)
              .filter(n -> !children.containsKey(n))
              .findFirst()
              .orElseThrow();
    }
    ExecuteSlot child =
        new ExecuteSlot(
            spec,
            this,
            childNumber,
            name.replaceFirst("@", "_" + childNumber + "@"),
            childResources,
            now);
    resources = resources.minus(child.resources);
    children.put(childNumber, child);
    return child;
  }

  void removeDynamicSlot(ExecuteSlot child) {
    children.remove(child.number);
    resources = resources.plus(child.resources);
  }

  /** Sets the state and the activity, and returns whether either changed. */
  boolean enterState(String nextState, String nextActivity, long now) {
    boolean hasChanged = !state.equals(nextState) || !activity.equals(nextActivity);
    enteredStateTime = state.equals(nextState) ? enteredStateTime : now;
    enteredActivityTime = hasChanged ? now : enteredActivityTime;
    state = nextState;
    activity = nextActivity;
    return hasChanged;
  }
}
