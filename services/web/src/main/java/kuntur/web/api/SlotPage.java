package kuntur.web.api;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.MachineAttributes;
import kuntur.web.monitoring.MachineAggregator;
import org.jspecify.annotations.Nullable;

/** A page of slot ads. */
record SlotPage(List<ClassAd> slots, @Nullable String next) {
  private static final Pattern CURSOR_PATTERN = Pattern.compile("(\\d{1,9})\\.(\\d{1,9})\\.(.+)");

  static SlotPage listSlots(ApiRequest request) throws IOException {
    int limit = request.getLimit();
    List<ClassAd> found = new ArrayList<>();
    Query query =
        Query.where(
            Expr.allOf(
                List.of(
                    parseCursorConstraint(request.getString(ApiParameter.AFTER)),
                    request.getConstraint())));
    request
        .pool()
        .manager()
        .query(
            "Machine",
            query
                .select(
                    request.getProjection(
                        CommonAttributes.NAME,
                        MachineAttributes.SLOT_ID,
                        MachineAttributes.DSLOT_ID))
                .withLimit(limit + 1L),
            found::add);
    return new SlotPage(
        found.stream().limit(limit).map(request::toResponseAd).toList(),
        found.size() > limit ? formatCursor(found.get(limit - 1)) : null);
  }

  private static String formatCursor(ClassAd slot) {
    return slot.getLong(MachineAttributes.SLOT_ID, 0)
        + "."
        + slot.getLong(MachineAttributes.DSLOT_ID, 0)
        + "."
        + MachineAggregator.getMachineName(slot);
  }

  /**
   * Slots are ordered by machine and then by number, so a cursor remains valid even if its own slot
   * has been removed.
   */
  private static Expr parseCursorConstraint(String cursor) {
    var matcher = CURSOR_PATTERN.matcher(cursor);
    if (cursor.isEmpty()) {
      return Value.TRUE;
    } else if (!matcher.matches()) {
      throw ApiException.badRequest(
          "the parameter after must be the field next of an earlier page");
    }
    return Expr.parse(
        "%1$s > 0 || (%1$s == 0 && (SlotID > %2$d || (SlotID == %2$d && (DSlotId ?: 0) > %3$d)))"
            .formatted(
                "strcmp(splitSlotName(Name)[1], " + Expr.of(matcher.group(3)) + ")",
                Integer.parseInt(matcher.group(1)),
                Integer.parseInt(matcher.group(2))));
  }
}
