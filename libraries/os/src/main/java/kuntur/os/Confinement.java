package kuntur.os;

import java.util.List;
import java.util.Optional;

/** Restrictions that apply to a child process from its first instruction. */
public record Confinement(
    Optional<ControlGroup> controlGroup,
    List<ResourceLimit> resourceLimits,
    Optional<PrivateMounts> privateMounts) {
  public static final Confinement NONE =
      new Confinement(Optional.empty(), List.of(), Optional.empty());
}
