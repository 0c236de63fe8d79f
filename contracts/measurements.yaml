contract: measurements
version: 1.0.0
description: Water quality readings. A null was attempted and failed, and an absent cell was never attempted.
pivot:
  index:
    sample: { type: string, non_blank: true, description: The label on the bottle. }
    run: { type: int64, min: 1, description: Which analysis of the sample this is. }
  names: metric
  metrics:
    nitrate: { description: Milligrams per litre. }
    ph: { description: Acidity on the pH scale. }
    temperature: { description: Degrees Celsius. }
    turbidity: { description: Nephelometric turbidity units. }
  values:
    value: { type: float64, nullable: true, description: "The reading, or null where the instrument gave none." }
