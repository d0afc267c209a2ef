package kuntur.cli.admin;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import kuntur.classad.ClassAd;
import kuntur.classad.RealFormat;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.SubmitterAttributes;
import kuntur.cli.framework.CommandContext;
import kuntur.cli.output.AdPrinter;
import kuntur.cli.output.TextTable;
import kuntur.cli.output.TimeColumnFormat;
import kuntur.pool.AccountingAdSorter;
import kuntur.pool.DurationFormat;

/** The table of {@code condor_userprio}. */
final class UserPrioTable implements AdPrinter {
  /** A set of columns that an option selects. */
  enum ColumnGroup {
    DEFAULT,
    PRIORITY,
    USAGE,
    QUOTAS
  }

  /**
   * One column of the table.
   *
   * @param summedAttribute the attribute whose sum goes in the last row, or empty
   */
  private record Column(
      String upperHeading,
      String lowerHeading,
      int width,
      Set<ColumnGroup> columnGroups,
      String summedAttribute,
      Function<ClassAd, String> cellFormatter) {}

  private final CommandContext context;
  private final boolean isHierarchical;
  private final List<Column> columns;
  private final List<ClassAd> users = new ArrayList<>();
  private final long nowSeconds = Instant.now().getEpochSecond();

  UserPrioTable(CommandContext context, Set<ColumnGroup> requestedGroups, boolean isHierarchical) {
    this.isHierarchical = isHierarchical;
    // The hierarchical view includes the quota columns unless specific columns were requested.

    this.context = context;
    Set<ColumnGroup> columnGroups =
        !requestedGroups.isEmpty()
            ? requestedGroups
            : isHierarchical
                ? Set.of(ColumnGroup.DEFAULT, ColumnGroup.QUOTAS)
                : Set.of(ColumnGroup.DEFAULT);
    columns =
        Stream.of(
                new Column(
                    "Effective",
                    "Quota",
                    9,
                    Set.of(ColumnGroup.QUOTAS),
                    "",
                    group -> formatReal(group, SubmitterAttributes.EFFECTIVE_QUOTA, 1)),
                new Column(
                    "Config",
                    "Quota",
                    9,
                    Set.of(ColumnGroup.QUOTAS),
                    "",
                    group -> formatReal(group, SubmitterAttributes.CONFIG_QUOTA, 1)),
                new Column(
                    "Use",
                    "Surplus",
                    7,
                    Set.of(ColumnGroup.QUOTAS),
                    "",
                    group -> group.getString(SubmitterAttributes.SURPLUS_POLICY, "")),
                new Column(
                    "Effective",
                    "Priority",
                    12,
                    Set.of(ColumnGroup.DEFAULT, ColumnGroup.PRIORITY),
                    "",
                    user -> formatReal(user, SubmitterAttributes.PRIORITY, 1)),
                new Column(
                    "Real",
                    "Priority",
                    8,
                    Set.of(ColumnGroup.PRIORITY),
                    "",
                    user -> formatReal(user, SubmitterAttributes.REAL_PRIORITY, 1)),
                new Column(
                    "Priority",
                    "Factor",
                    9,
                    Set.of(ColumnGroup.DEFAULT, ColumnGroup.PRIORITY),
                    "",
                    user -> formatReal(user, SubmitterAttributes.PRIORITY_FACTOR, 1)),
                new Column(
                    "Wghted",
                    "In Use",
                    6,
                    Set.of(ColumnGroup.values()),
                    SubmitterAttributes.WEIGHTED_RESOURCES_USED,
                    user ->
                        RealFormat.formatFixed(
                            user.getDouble(SubmitterAttributes.WEIGHTED_RESOURCES_USED, 0), 0)),
                new Column(
                    "Total Usage",
                    "(wghted-hrs)",
                    12,
                    Set.of(ColumnGroup.DEFAULT, ColumnGroup.USAGE),
                    SubmitterAttributes.WEIGHTED_ACCUMULATED_USAGE,
                    user -> formatReal(user, SubmitterAttributes.WEIGHTED_ACCUMULATED_USAGE, 3600)),
                new Column(
                    "Usage",
                    "Start Time",
                    16,
                    Set.of(ColumnGroup.USAGE),
                    "",
                    user -> formatDate(user.getLong(SubmitterAttributes.BEGIN_USAGE_TIME, 0))),
                new Column(
                    "Last",
                    "Usage Time",
                    16,
                    Set.of(ColumnGroup.USAGE),
                    "",
                    user -> formatDate(user.getLong(SubmitterAttributes.LAST_USAGE_TIME, 0))),
                new Column(
                    "Time Since",
                    "Last Usage",
                    10,
                    Set.of(ColumnGroup.DEFAULT),
                    "",
                    this::formatTimeSinceLastUse),
                new Column(
                    "Submitter",
                    "Floor",
                    9,
                    Set.of(ColumnGroup.PRIORITY),
                    "",
                    user -> formatLimit(user, SubmitterAttributes.FLOOR)),
                new Column(
                    "Submitter",
                    "Ceiling",
                    9,
                    Set.of(ColumnGroup.PRIORITY),
                    "",
                    user -> formatLimit(user, SubmitterAttributes.CEILING)))
            .filter(column -> !Collections.disjoint(column.columnGroups(), columnGroups))
            .toList();
  }

  @Override
  public void print(ClassAd user) {
    users.add(user);
  }

  @Override
  public void finish() throws IOException {
    String countLabel = "Number of users: " + streamSubmitters().count();
    int nameWidth =
        users.stream()
            .mapToInt(user -> formatName(user).length())
            .reduce(countLabel.length(), Math::max);
    List<TextTable.Column> headings =
        new ArrayList<>(List.of(TextTable.Column.leftAligned("", nameWidth)));
    columns.forEach(column ->
        headings.add(TextTable.Column.rightAligned(column.upperHeading(), column.width())));
    TextTable table = new TextTable(headings, " ");
    List<String> separatorRow =
        formatRow("-".repeat(nameWidth), column -> "-".repeat(column.width()));
    table.addRow(
        formatRow(isHierarchical ? "Group and User Name" : "User Name", Column::lowerHeading));
    table.addRow(separatorRow);
    users.forEach(user ->
        table.addRow(formatRow(formatName(user), column -> column.cellFormatter().apply(user))));
    table.addRow(separatorRow);
    table.addRow(formatRow(countLabel, this::formatTotal));
    context.println("Last Priority Update: " + TimeColumnFormat.formatDate(nowSeconds));
    table.writeTo(context.out());
  }

  private Stream<ClassAd> streamSubmitters() {
    return users.stream().filter(user -> !AccountingAdSorter.isGroup(user));
  }

  private String formatName(ClassAd user) {
    return "  ".repeat(isHierarchical ? AccountingAdSorter.getDepth(user) : 0)
        + user.getString(CommonAttributes.NAME, "");
  }

  private static String formatLimit(ClassAd user, String attribute) {
    return user.getLong(attribute, 0) > 0 ? Long.toString(user.getLong(attribute, 0)) : "";
  }

  private List<String> formatRow(String label, Function<Column, String> cellFormatter) {
    return Stream.concat(Stream.of(label), columns.stream().map(cellFormatter)).toList();
  }

  private String formatTotal(Column column) {
    String attribute = column.summedAttribute();
    return attribute.isEmpty()
        ? ""
        : column
            .cellFormatter()
            .apply(
                ClassAd.EMPTY.with(
                    attribute,
                    streamSubmitters().mapToDouble(user -> user.getDouble(attribute, 0)).sum()));
  }

  private String formatTimeSinceLastUse(ClassAd user) {
    long lastUsageSeconds = user.getLong(SubmitterAttributes.LAST_USAGE_TIME, 0);
    String elapsed = DurationFormat.formatSeconds(Math.max(0, nowSeconds - lastUsageSeconds));
    return lastUsageSeconds == 0
        ? "never"
        : nowSeconds - lastUsageSeconds < 60
            ? "<now>"
            : elapsed.substring(0, elapsed.lastIndexOf(':'));
  }

  private static String formatReal(ClassAd user, String attribute, double divisor) {
    return user.has(attribute)
        ? RealFormat.formatFixed(user.getDouble(attribute, 0) / divisor, 2)
        : "";
  }

  private static String formatDate(long seconds) {
    return seconds == 0 ? "never" : "%1$tm/%1$td/%1$tY %1$tH:%1$tM".formatted(seconds * 1000);
  }
}
