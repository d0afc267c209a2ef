package kuntur.cedar.wire;

import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** The ad types that a program can advertise to a collector, with their command codes. */
public enum AdvertisedAdType {
  STARTD("Machine", 0, 13),
  SCHEDD("Scheduler", 1, 14),
  MASTER("DaemonMaster", 2, 15),
  SUBMITTOR("Submitter", 11, 18),
  COLLECTOR("Collector", 19, 21),
  LICENSE("License", 42, 44),
  STORAGE("Storage", 45, 47),
  NEGOTIATOR("Negotiator", 49, 51),
  GRID("Grid", 70, 72),
  ACCOUNTING("Accounting", 77, 79),
  /** Any other type. The ad's {@code MyType} specifies it. */
  GENERIC("Generic", 58, 59);

  public final String myType;
  public final int updateCommand;
  public final int invalidateCommand;

  AdvertisedAdType(String myType, int updateCommand, int invalidateCommand) {
    this.myType = myType;
    this.updateCommand = updateCommand;
    this.invalidateCommand = invalidateCommand;
  }

  public static Optional<AdvertisedAdType> fromCommand(int command) {
    return Stream.of(values())
        .filter(type -> type.updateCommand == command || type.invalidateCommand == command)
        .findAny();
  }

  /** The number of a command such as {@code UPDATE_AD_GENERIC} or {@code INVALIDATE_STARTD_ADS}. */
  public static OptionalInt findCommandByName(String name) {
    for (AdvertisedAdType type : values()) {
      if (name.equalsIgnoreCase(type == GENERIC ? "UPDATE_AD_GENERIC" : "UPDATE_" + type + "_AD")) {
        return OptionalInt.of(type.updateCommand);
      } else if (name.equalsIgnoreCase(
          type == GENERIC ? "INVALIDATE_ADS_GENERIC" : "INVALIDATE_" + type + "_ADS")) {
        return OptionalInt.of(type.invalidateCommand);
      }
    }
    return OptionalInt.empty();
  }
}
