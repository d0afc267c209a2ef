package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.UNDEFINED;

import java.util.List;
import java.util.Objects;

/** Functions that look up a user in the evaluator's {@link UserResolver}. */
final class UserFunctions {
  private UserFunctions() {}

  static Value findHomeDirectory(FunctionArguments args) {
    String user = args.getString(0);
    String defaultValue = Objects.requireNonNullElse(args.getString(1, ""), "");
    String home =
        user == null
            ? defaultValue
            : args.evaluation.evaluator.userResolver.findHomeDirectory(user).orElse(defaultValue);
    if (!home.isEmpty()) {
      return Value.of(home);
    }
    return user != null || args.get(0) == UNDEFINED ? UNDEFINED : ERROR;
  }

  /**
   * With a third argument, returns that name if it is among the mapped names, or else the first.
   */
  static Value mapUser(FunctionArguments args) {
    if (args.get(0) == ERROR || args.get(1) == ERROR) {
      return ERROR;
    }
    String table = args.getString(0);
    String user = args.getString(1);
    Value defaultValue = args.size() == 4 ? args.get(3) : UNDEFINED;
    String mapped =
        table == null || user == null
            ? null
            : args.evaluation.evaluator.userResolver.mapUser(table, user).orElse(null);
    if (mapped == null || args.size() == 2) {
      return mapped == null ? defaultValue : Value.of(mapped);
    }
    List<String> names = StringListFunctions.splitItems(mapped, ",", args.evaluation);
    String preferred = args.getString(2);
    return names.isEmpty()
        ? defaultValue
        : Value.of(
            names.stream()
                .filter(name -> name.equalsIgnoreCase(preferred))
                .findFirst()
                .orElse(names.getFirst()));
  }
}
