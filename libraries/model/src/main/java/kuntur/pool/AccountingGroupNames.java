package kuntur.pool;

import java.util.Set;
import kuntur.config.Config;

/** The configured accounting groups. A dot in a name separates a group from its subgroup. */
public record AccountingGroupNames(Set<String> names) {
  /** The group of everyone who is in no other. */
  public static final String NONE = "<none>";

  public static AccountingGroupNames from(Config config) {
    Set<String> names = NameLists.toCaseInsensitiveSet(config.getList("GROUP_NAMES"));
    for (String name : names) {
      if (name.contains(".") && !names.contains(name.substring(0, name.lastIndexOf('.')))) {
        throw config
            .createDiagnostic(
                "GROUP_NAMES",
                name + " is part of a group that is not listed",
                "list its parent too")
            .toException();
      }
    }
    return new AccountingGroupNames(names);
  }

  /**
   * Returns the group of a submitter, such as {@code physics.hep.ana@example.org}, or the parent of
   * a group.
   */
  public String findParentGroup(String name) {
    if (names.isEmpty()) {
      return NONE;
    }
    String unqualifiedName = name.contains("@") ? name.substring(0, name.indexOf('@')) + "." : name;
    for (int dot = unqualifiedName.lastIndexOf('.');
        dot > 0;
        dot = unqualifiedName.lastIndexOf('.', dot - 1)) {
      String prefix = unqualifiedName.substring(0, dot);
      if (names.contains(prefix)) {
        return names.stream().filter(prefix::equalsIgnoreCase).findAny().orElseThrow();
      }
    }
    return NONE;
  }
}
