package kuntur.integration;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a pool of its own, not yet started. */
@Timeout(180)
abstract class AbstractPoolTest {
  TestPool pool;

  @BeforeEach
  void createPool(@TempDir Path directory) throws IOException {
    pool = new TestPool(directory);
  }

  @AfterEach
  void stopPool() {
    pool.close();
  }
}
