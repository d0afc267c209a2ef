package kuntur.pilots;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import kuntur.os.DirectoryTrees;
import org.jspecify.annotations.Nullable;

/**
 * Loads the Kubernetes backend and its library. Those jars are not on the class path, since a JVM
 * opens every jar there, which would slow every command.
 */
public final class KubernetesClassLoader extends URLClassLoader {
  private static final String PACKAGE = "kuntur.pilots.kubernetes.";
  private static @Nullable KubernetesClassLoader loader;

  private KubernetesClassLoader(List<URL> jars) {
    super(jars.toArray(URL[]::new), KubernetesClassLoader.class.getClassLoader());
  }

  public static synchronized PilotBackend openBackend(
      PilotProviderSettings.Kubernetes provider, String poolTag) throws IOException {
    if (loader == null) {
      List<URL> jars = new ArrayList<>();
      jars.add(KubernetesClassLoader.class.getProtectionDomain().getCodeSource().getLocation());
      for (Path jar :
          DirectoryTrees.listEntries(
              Path.of(System.getProperty("kuntur.home", ""), "lib", "kubernetes"))) {
        jars.add(jar.toUri().toURL());
      }
      loader = new KubernetesClassLoader(jars);
    }
    try {
      return (PilotBackend)
          loader
              .loadClass(PACKAGE + "KubernetesBackend")
              .getMethod("open", PilotProviderSettings.Kubernetes.class, String.class)
              .invoke(null, provider, poolTag);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof IOException ioException
          ? ioException
          : createLoadException(requireNonNullElse(e.getCause(), e));
    } catch (ReflectiveOperationException | LinkageError e) {
      throw createLoadException(e);
    }
  }

  private static IOException createLoadException(Throwable cause) {
    return new IOException(
        "cannot load the Kubernetes client; install Kuntur again: " + cause, cause);
  }

  /**
   * The backend's own classes must be defined by this loader, or they could not resolve the
   * library.
   */
  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.startsWith(PACKAGE)) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }
}
