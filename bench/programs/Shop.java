import java.io.IOException;
import java.net.InetAddress;
import java.sql.*;
import java.util.concurrent.ThreadLocalRandom;
import javax.servlet.http.*;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

// Tomcat on a free port of the loopback interface, answering each request from an H2 database.
public class Shop extends HttpServlet {
  static final ThreadLocal<Connection> database = ThreadLocal.withInitial(Shop::connect);

  static Connection connect() {
    try {
      return DriverManager.getConnection("jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1");
    } catch (SQLException error) {
      throw new IllegalStateException(error);
    }
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
    String sql = "select kind, count(*), sum(price) from item where id between ? and ? group by kind";
    try (PreparedStatement query = database.get().prepareStatement(sql)) {
      int first = ThreadLocalRandom.current().nextInt(19_000);
      query.setInt(1, first);
      query.setInt(2, first + 300);
      for (ResultSet rows = query.executeQuery(); rows.next(); ) {
        response.getWriter().printf("%s: %d, %.2f%n", rows.getString(1), rows.getInt(2), rows.getDouble(3));
      }
    } catch (SQLException error) {
      throw new IOException(error);
    }
  }

  public static void main(String[] arguments) throws Exception {
    Statement setUp = connect().createStatement();
    setUp.execute("create table item(id int primary key, kind varchar, price decimal(9, 2))");
    setUp.execute("insert into item select x, 'kind ' || mod(x, 7), x / 3.0 from system_range(1, 20000)");
    Tomcat tomcat = new Tomcat();
    tomcat.setSilent(true);
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", InetAddress.getLoopbackAddress().getHostAddress());
    Context context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "shop", new Shop());
    context.addServletMappingDecoded("/", "shop");
    tomcat.start();
    System.out.println(tomcat.getConnector().getLocalPort() + " " + ProcessHandle.current().pid());
    System.in.read();
    System.exit(0);
  }
}
