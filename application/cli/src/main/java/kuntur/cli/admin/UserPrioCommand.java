package kuntur.cli.admin;

import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import kuntur.cedar.ManagerClient;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.RealFormat;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.SubmitterAttributes;
import kuntur.cli.framework.ArgumentCursor;
import kuntur.cli.framework.CliCommand;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.framework.PoolOptions;
import kuntur.cli.output.AdPrinter;
import kuntur.cli.output.ExprArgumentParser;
import kuntur.cli.output.OutputOptions;
import kuntur.pool.AccountingAdSorter;

/** Shows and changes submitters' priorities. */
public final class UserPrioCommand implements CliCommand {
  private static final long ACTIVE_WINDOW_SECONDS = 86_400;

  /** Applies a change, and returns the message that reports it. */
  private interface AccountingChange {
    String applyTo(ManagerClient manager) throws IOException;
  }

  private interface AccountingValueSetter {
    void set(ManagerClient manager, String submitter, double value) throws IOException;
  }

  private interface UsageLimitSetter {
    void set(ManagerClient manager, String submitter, long weight) throws IOException;
  }

  private final OutputOptions outputOptions = new OutputOptions();
  private final List<AccountingChange> changes = new ArrayList<>();
  private final List<Expr> constraints = new ArrayList<>();
  private final Set<UserPrioTable.ColumnGroup> columnGroups =
      EnumSet.noneOf(UserPrioTable.ColumnGroup.class);
  private boolean isHierarchical = true;
  private boolean rollsUpGroups;
  private boolean listsGroupsFirst;
  private long activeSinceSeconds = Instant.now().getEpochSecond() - ACTIVE_WINDOW_SECONDS;

  @Override
  public int run(CommandContext context, List<String> arguments) throws IOException {
    PoolOptions poolOptions = new PoolOptions(context);
    List<String> names =
        poolOptions
            .declareOptions(
                outputOptions.declareOptions(declareChangeOptions(createOptionParser())))
            .parse(arguments);
    ManagerClient manager = poolOptions.connect().manager();
    for (AccountingChange change : changes) {
      context.println(change.applyTo(manager));
    }
    if (!changes.isEmpty()) {
      return 0;
    }
    List<ClassAd> users = new ArrayList<>();
    manager.query("Accounting", Query.where(Expr.allOf(constraints)), users::add);
    if (rollsUpGroups) {
      List<ClassAd> originalAds = List.copyOf(users);
      users.replaceAll(user -> AccountingAdSorter.rollUpUsage(user, originalAds));
    }
    users.removeIf(user ->
        names.isEmpty()
            ? !isActive(user)
            : names.stream()
                .noneMatch(name ->
                    (user.getString(CommonAttributes.NAME, "") + "@").startsWith(name + "@")));
    users.sort(Comparator.comparingDouble(user -> user.getDouble(SubmitterAttributes.PRIORITY, 0)));
    boolean showsTree = isHierarchical && users.stream().anyMatch(AccountingAdSorter::isGroup);
    if (showsTree) {
      users.sort(AccountingAdSorter.createComparator());
    } else if (listsGroupsFirst) {
      users.sort(Comparator.comparing(user -> !AccountingAdSorter.isGroup(user)));
    }
    AdPrinter printer =
        outputOptions.hasCustomFormat()
            ? outputOptions.createPrinter(context.out())
            : new UserPrioTable(context, columnGroups, showsTree);
    for (ClassAd user : users) {
      printer.print(user);
    }
    printer.finish();
    return 0;
  }

  private boolean isActive(ClassAd user) {
    return AccountingAdSorter.isGroup(user)
        || user.getLong(SubmitterAttributes.RESOURCES_USED, 0) > 0
        || user.getLong(SubmitterAttributes.LAST_USAGE_TIME, 0) >= activeSinceSeconds;
  }

  private OptionParser createOptionParser() {
    return new OptionParser(
            "condor_userprio [OPTION...] [USER...]",
            "Shows or changes submitters' priorities. The lower the number, the larger the share.")
        .flag(
            "all",
            "show every column",
            () -> columnGroups.addAll(EnumSet.allOf(UserPrioTable.ColumnGroup.class)))
        .flag(
            "allu|sers",
            "also show submitters with no usage in the last day",
            () -> activeSinceSeconds = 0)
        .option(
            "act|ivefrom",
            "MONTH DAY YEAR",
            "show submitters with usage since this date",
            cursor ->
                activeSinceSeconds =
                    getStartOfDaySeconds(cursor.nextInt(), cursor.nextInt(), cursor.nextInt()))
        .flag(
            "mo|st",
            "show the default columns",
            () -> columnGroups.add(UserPrioTable.ColumnGroup.DEFAULT))
        .flag(
            "pr|iority",
            "show the columns about priority",
            () -> columnGroups.add(UserPrioTable.ColumnGroup.PRIORITY))
        .flag(
            "u|sage",
            "show the columns about usage",
            () -> columnGroups.add(UserPrioTable.ColumnGroup.USAGE))
        .flag(
            "q|uotas",
            "show the groups' quotas",
            () -> columnGroups.add(UserPrioTable.ColumnGroup.QUOTAS))
        .flag("fl|at", "list groups and submitters with no tree", () -> isHierarchical = false)
        .flag(
            "hi|erarchical",
            "list each group's submitters under it, which is the default",
            () -> isHierarchical = true)
        .flag(
            "groupr|ollup", "count subgroups' usage in their parents'", () -> rollsUpGroups = true)
        .flag("groupo|rder", "with -flat, list the groups first", () -> listsGroupsFirst = true)
        .valueOption(
            "con|straint",
            "EXPR",
            "show only submitters that match this constraint",
            text -> constraints.add(ExprArgumentParser.parse(text)));
  }

  private OptionParser declareChangeOptions(OptionParser parser) {
    return parser
        .option(
            "setf|actor",
            "USER N",
            "set the factor by which the real priority is multiplied",
            cursor -> addValueChange(cursor, "priority factor", ManagerClient::setPriorityFactor))
        .option(
            "setfl|oor",
            "USER N",
            "serve first until it has this slot weight; 0 for no floor",
            cursor -> addLimitChange(cursor, "floor", 0, ManagerClient::setFloor))
        .option(
            "setc|eiling",
            "USER N",
            "limit it to this slot weight; -1 for no ceiling",
            cursor -> addLimitChange(cursor, "ceiling", -1, ManagerClient::setCeiling))
        .option(
            "setp|rio",
            "USER N",
            "set the real priority",
            cursor -> addValueChange(cursor, "priority", ManagerClient::setPriority))
        .option(
            "seta|ccum",
            "USER SECONDS",
            "set the accumulated usage",
            cursor ->
                addValueChange(cursor, "accumulated usage", ManagerClient::setAccumulatedUsage))
        .valueOption(
            "resetu|sage",
            "USER",
            "set the accumulated usage to zero",
            user ->
                changes.add(manager -> {
                  manager.resetUsage(requireFullName(user));
                  return "The accumulated usage of " + user + " was reset";
                }))
        .flag(
            "reseta|ll",
            "set every submitter's accumulated usage to zero",
            () ->
                changes.add(manager -> {
                  manager.resetAllUsage();
                  return "The accumulated usage was reset for all users";
                }))
        .valueOption(
            "del|ete",
            "USER",
            "delete a submitter's usage history and priority factor",
            user ->
                changes.add(manager -> {
                  manager.deleteSubmitter(requireFullName(user));
                  return "The accountant record named " + user + " was deleted";
                }));
  }

  private void addValueChange(
      ArgumentCursor cursor, String valueName, AccountingValueSetter setter) {
    String user = requireFullName(cursor.next());
    double value = cursor.nextDouble();
    changes.add(manager -> {
      setter.set(manager, user, value);
      return "The " + valueName + " of " + user + " was set to " + RealFormat.formatFixed(value, 6);
    });
  }

  private void addLimitChange(
      ArgumentCursor cursor, String valueName, int unlimitedValue, UsageLimitSetter setter) {
    String user = requireFullName(cursor.next());
    int weight = cursor.nextInt();
    if (weight != unlimitedValue && weight < 1) {
      throw new CommandException(
          "a %s is at least 1, or %d for none".formatted(valueName, unlimitedValue));
    }
    changes.add(manager -> {
      setter.set(manager, user, weight);
      return "The %s of %s was set to %d".formatted(valueName, user, weight);
    });
  }

  private static String requireFullName(String user) {
    if (!user.contains("@")) {
      throw new CommandException(
          "give the submitter's full name, such as "
              + user
              + "@example.org; condor_userprio -allusers lists them");
    }
    return user;
  }

  private static long getStartOfDaySeconds(int month, int day, int year) {
    try {
      return LocalDate.of(year, month, day).atStartOfDay(ZoneId.systemDefault()).toEpochSecond();
    } catch (DateTimeException e) {
      throw new CommandException(
          "-activefrom needs a month, a day and a year, such as 3 14 2026", e);
    }
  }
}
