import java.awt.Color;
import javax.swing.JButton;
import javax.swing.JFrame;
import javax.swing.SwingUtilities;

/** A window named "one button", filled by a red button named Approve. */
public class OneButton {
    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(() -> {
            JButton button = new JButton("Approve");
            button.setBackground(Color.RED);
            JFrame frame = new JFrame("one button");
            frame.add(button);
            frame.setSize(300, 200);
            frame.setVisible(true);
        });
    }
}
