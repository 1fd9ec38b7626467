from signal_or_noise.web.lesson import bar, covers, stage
from signal_or_noise.web.lesson.seat import Seat

seat = Seat()
bar.show(seat)
if seat.step.part:
    stage.Stage(seat).show()
else:
    covers.show(seat)
