package kuntur.server;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.encoder.EncoderBase;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.regex.Pattern;
import kuntur.classad.Bytes;

/**
 * Formats a log entry as {@code TIME [LEVEL] LOGGER: MESSAGE}. Control characters become spaces and
 * stack traces are indented, so that a user's text, such as a file name, cannot forge an entry.
 */
final class LogEncoder extends EncoderBase<ILoggingEvent> {
  private static final DateTimeFormatter TIME_FORMAT =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS");
  private static final Pattern CONTROL_CHARACTER = Pattern.compile("\\p{Cntrl}");

  static String formatEntry(ILoggingEvent event) {
    StringBuilder entry =
        new StringBuilder(TIME_FORMAT.format(event.getInstant().atZone(ZoneId.systemDefault())))
            .append(formatLevel(event.getLevel()))
            .append(event.getLoggerName())
            .append(": ")
            .append(replaceControlCharacters(String.valueOf(event.getFormattedMessage())))
            .append('\n');
    // The trace is empty if the event has no exception.
    ThrowableProxyUtil.asString(event.getThrowableProxy())
        .lines()
        .forEach(line -> entry.append('\t').append(replaceControlCharacters(line)).append('\n'));
    return entry.toString();
  }

  /** Unlike a charset, {@link Bytes} preserves the bytes of text that is not valid UTF-8. */
  @Override
  public byte[] encode(ILoggingEvent event) {
    return Bytes.encode(formatEntry(event));
  }

  @Override
  public byte[] headerBytes() {
    return new byte[0];
  }

  @Override
  public byte[] footerBytes() {
    return new byte[0];
  }

  private static String formatLevel(Level level) {
    return switch (level.toInt()) {
      case Level.ERROR_INT -> " ERROR ";
      case Level.WARN_INT -> " WARNING ";
      default -> " ";
    };
  }

  private static String replaceControlCharacters(String text) {
    return CONTROL_CHARACTER.matcher(text).replaceAll(" ");
  }
}
