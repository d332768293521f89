import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.*;
import java.util.*;
import java.util.concurrent.FutureTask;
import javax.tools.ToolProvider;

// A large JVM that never settles. It compiles some sources, loads the H2 database with a new class
// loader, uses it and drops it, again and again. The arguments are H2's jar, and javac's.
public class Redeploys {
  static void deploy(URL jar) throws Exception {
    try (URLClassLoader loader = new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader())) {
      Driver driver = (Driver) loader.loadClass("org.h2.Driver").getConstructor().newInstance();
      try (Connection database = driver.connect("jdbc:h2:mem:;DB_CLOSE_ON_EXIT=FALSE", new Properties())) {
        Statement statement = database.createStatement();
        statement.execute("create table t as select x, mod(x, 91) y from system_range(1, 30000)");
        for (int i = 0; i < 20; i++) statement.execute("select y, sum(x) from t where x > " + i + " group by y");
      }
      loader.loadClass("org.h2.Driver").getMethod("unload").invoke(null);
    }
  }

  public static void main(String[] arguments) throws Exception {
    URL jar = Path.of(arguments[0]).toUri().toURL();
    String[] compile = Arrays.copyOfRange(arguments, 1, arguments.length);
    while (true) {
      ToolProvider.getSystemJavaCompiler().run(null, null, OutputStream.nullOutputStream(), compile);
      // A thread of its own takes H2's thread-local values with it.
      FutureTask<Object> task = new FutureTask<>(() -> {
        deploy(jar);
        return null;
      });
      new Thread(task).start();
      task.get();
      System.gc();
      System.out.println(ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
    }
  }
}
