package kuntur.submit.job;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import kuntur.classad.AttributeName;
import kuntur.classad.Expr;
import org.jspecify.annotations.Nullable;

/**
 * A job's attributes, with the step that wrote each and the steps that read it. A step sees only
 * its own and earlier writes, so it can be run again alone; the steps that read what it then
 * changes become stale.
 */
final class AttributeDependencyTracker {
  /** One attribute. */
  static final class TrackedAttribute {
    final AttributeName name;
    private final BitSet readers = new BitSet();
    private @Nullable Write latestWrite;
    private boolean changed;

    private TrackedAttribute(AttributeName name) {
      this.name = name;
    }

    @Nullable Expr getValue() {
      return getValueAfterStep(Integer.MAX_VALUE);
    }

    private @Nullable Expr getValueAfterStep(int step) {
      for (Write write = latestWrite; write != null; write = write.earlier) {
        if (write.step <= step && write.value != null) {
          return write.value;
        }
      }
      return null;
    }
  }

  private static final class Write {
    final TrackedAttribute attribute;
    final int step;
    @Nullable Write earlier;
    @Nullable Expr value;
    @Nullable Expr previousValue;

    Write(TrackedAttribute attribute, int step) {
      this.attribute = attribute;
      this.step = step;
    }
  }

  private final Map<AttributeName, TrackedAttribute> attributes = new HashMap<>();
  private final List<TrackedAttribute> writtenAttributes = new ArrayList<>();
  private final List<TrackedAttribute> changedAttributes = new ArrayList<>();
  private final List<List<Write>> writesByStep = new ArrayList<>();
  private final BitSet prefixReaderSteps = new BitSet();
  private final BitSet staleSteps = new BitSet();
  private int currentStep;

  AttributeDependencyTracker(int stepCount) {
    for (int i = 0; i < stepCount; i++) {
      writesByStep.add(new ArrayList<>());
    }
    staleSteps.set(0, stepCount);
  }

  void markStale(BitSet steps) {
    staleSteps.or(steps);
  }

  /**
   * Begins the first stale step after {@code previousStep}, undoes its writes, and returns its
   * index, or -1 if none remains.
   */
  int beginNextStaleStep(int previousStep) {
    currentStep = staleSteps.nextSetBit(previousStep + 1);
    if (currentStep < 0) {
      staleSteps.clear();
      return -1;
    }
    List<Write> writes = writesByStep.get(currentStep);
    for (int i = 0; i < writes.size(); i++) {
      Write write = writes.get(i);
      write.previousValue = write.value;
      write.value = null;
    }
    return currentStep;
  }

  void endStep() {
    List<Write> writes = writesByStep.get(currentStep);
    for (int i = 0; i < writes.size(); i++) {
      Write write = writes.get(i);
      if (!Objects.equals(write.previousValue, write.value)) {
        staleSteps.or(write.attribute.readers);
        markChanged(write.attribute);
      }
    }
  }

  @Nullable Expr get(String name) {
    TrackedAttribute attribute = getOrCreateAttribute(name);
    attribute.readers.set(currentStep);
    return attribute.getValueAfterStep(currentStep);
  }

  void set(String name, Expr value) {
    TrackedAttribute attribute = getOrCreateAttribute(name);
    if (attribute.latestWrite == null) {
      writtenAttributes.add(attribute);
      staleSteps.or(prefixReaderSteps);
    }
    Write later = null;
    Write write = attribute.latestWrite;
    while (write != null && write.step > currentStep) {
      later = write;
      write = write.earlier;
    }
    if (write == null || write.step != currentStep) {
      Write added = new Write(attribute, currentStep);
      added.earlier = write;
      if (later == null) {
        attribute.latestWrite = added;
      } else {
        later.earlier = added;
      }
      writesByStep.get(currentStep).add(added);
      write = added;
    }
    write.value = value;
  }

  /** The names of attributes that have been written and start with a lower-case prefix. */
  List<String> findNamesWithPrefix(String prefix) {
    prefixReaderSteps.set(currentStep);
    List<String> names = new ArrayList<>();
    for (TrackedAttribute attribute : writtenAttributes) {
      if (attribute.name.getKey().startsWith(prefix)) {
        names.add(attribute.name.toString());
      }
    }
    return names;
  }

  /** Every attribute that any job has had, in the order first written. */
  List<TrackedAttribute> getWrittenAttributes() {
    return writtenAttributes;
  }

  /** Returns the attributes that have changed since {@link #clearChanges}. */
  List<TrackedAttribute> getChangedAttributes() {
    return changedAttributes;
  }

  void clearChanges() {
    for (TrackedAttribute attribute : changedAttributes) {
      attribute.changed = false;
    }
    changedAttributes.clear();
  }

  void markChanged(TrackedAttribute attribute) {
    if (!attribute.changed) {
      attribute.changed = true;
      changedAttributes.add(attribute);
    }
  }

  TrackedAttribute getOrCreateAttribute(String spelling) {
    AttributeName name = AttributeName.of(spelling);
    TrackedAttribute attribute = attributes.get(name);
    if (attribute == null) {
      attribute = new TrackedAttribute(name);
      attributes.put(name, attribute);
    }
    return attribute;
  }
}
