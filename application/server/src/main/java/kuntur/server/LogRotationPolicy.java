package kuntur.server;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.rolling.RollingPolicyBase;
import ch.qos.logback.core.rolling.RolloverFailure;
import ch.qos.logback.core.rolling.TriggeringPolicy;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * Renames a full log to {@code NAME.old}, as HTCondor does. Logback's own policies require an index
 * or a date in that name. A log that another program moved or deleted is created again.
 */
final class LogRotationPolicy extends RollingPolicyBase implements TriggeringPolicy<ILoggingEvent> {
  private final Path file;
  private final long maxBytes;

  LogRotationPolicy(Path file, long maxBytes) {
    this.file = file;
    this.maxBytes = maxBytes;
  }

  @Override
  public boolean isTriggeringEvent(File activeFile, ILoggingEvent event) {
    return !activeFile.exists() || (maxBytes > 0 && activeFile.length() > maxBytes);
  }

  @Override
  public void rollover() {
    try {
      Files.move(
          file,
          file.resolveSibling(file.getFileName() + ".old"),
          StandardCopyOption.REPLACE_EXISTING);
    } catch (IOException e) {
      // The appender then reopens the file, or creates it.
      throw new RolloverFailure("cannot rename " + file, e);
    }
  }

  @Override
  public String getActiveFileName() {
    return file.toString();
  }
}
